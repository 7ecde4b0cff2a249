// Chooses the job, and keeps the page up to date.

let job = null;
let jobs = [];

// Counters have 64 bits, and a JavaScript number has fewer.
function parse(text) {
  const keepDigits = (key, value, context) =>
    key === 'value' && context && !Number.isSafeInteger(value) ? BigInt(context.source) : value;
  return /"value":-?\d{16}/.test(text) ? JSON.parse(text, keepDigits) : JSON.parse(text);
}

function showJob() {
  byId('job').hidden = !job;
  if (!job) return;
  for (const part of [showOverview, showGraph, showStages, showLegend, showTimeline, showPartitions, showCounters,
    showWorkers, showSideData, showLogs]) part(job);
}

function showJobs() {
  const found = matching('job-filter', jobs, status => `${status.name} ${status.id} ${status.state}`);
  show('jobs', ...limited(found, 200, status =>
    html('a', {href: `#${status.id}`, class: status.state, 'aria-current': status.id === chosenId() && 'page'},
      html('span', {class: 'dot', title: status.state}), status.name,
      html('small', {}, status.state === 'running' ? `running, ${percent(progressOf(status))}` : startOf(status)))));
}

function notify(text) {
  byId('notice').textContent = text;
  byId('notice').hidden = !text;
}

const chosenId = () => location.hash.slice(1) || jobs[0]?.id;

async function get(path) {
  const response = await fetch(path + location.search).catch(() => { throw new Error('mr ui no longer answers.'); });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return text;
}

// What has not changed is left alone, with its selection and its focus.
let lastList = '';
async function refresh() {
  try {
    const list = await get('/jobs');
    if (list + location.hash !== lastList) {
      lastList = list + location.hash;
      jobs = parse(list);
      showJobs();
    }
    const id = chosenId();
    const status = jobs.find(one => one.id === id);
    if (id && (!job || JSON.stringify(job.status) !== JSON.stringify(status))) {
      const text = await get(`/jobs/${encodeURIComponent(id)}`);
      if (id !== chosenId()) return;
      job = parse(text);
      showJob();
    }
    notify(id ? '' : 'No job has run yet. The first will appear here.');
  } catch (error) {
    notify(error.message);
  }
}

async function keepRefreshing() {
  const start = performance.now();
  await refresh();
  setTimeout(keepRefreshing, Math.max(700, 5 * (performance.now() - start)));
}

byId('job-filter').oninput = showJobs;
byId('counter-filter').oninput = () => showCounters(job);
byId('log-filter').oninput = () => showLogs(job);
onresize = matchMedia('(prefers-color-scheme: dark)').onchange = showJob;

job = parse(byId('embedded').textContent);
if (job) {
  showJob();
} else {
  document.querySelector('nav').hidden = false;
  onhashchange = refresh;
  keepRefreshing();
}
