// The parts of a job's page that are text, tables and bars.

const kBuiltinGroup = /^(org\.apache\.hadoop\.mapreduce\.|libmr$)/;

function progressOf({state, stages}) {
  const run = stages.filter(stage => stage.state !== 'skipped');
  return state === 'succeeded' ? 1 : sum(run, stage => stage.progress) / (run.length || 1);
}
const percent = share => `${Math.floor(100 * share)}%`;
const startOf = status => new Date(status.startedMs).toLocaleString([], {dateStyle: 'medium', timeStyle: 'short'});

function showOverview({status, counts}) {
  const builtin = name => counts.totals.find(counter => counter.name === name && kBuiltinGroup.test(counter.group))?.value ?? 0;
  const tile = (label, value) => html('div', {class: 'tile'}, html('small', {}, label), html('b', {}, value));
  document.title = `${status.name} · ${status.state} · libmr`;
  show('overview',
    html('div', {class: 'title'}, html('h1', {}, status.name), pill(status.state)),
    html('div', {class: 'faint'}, html('code', {}, status.id), ` · ${startOf(status)}`,
      status.outputs.length > 0 && ` · to ${status.outputs.join(', ')}`),
    html('div', {class: 'tiles'}, tile('Time', duration(status.elapsedMs)), tile('Done', percent(progressOf(status))),
      tile('Read', size(builtin('BYTES_READ'))), tile('Shuffled', size(builtin('MAP_OUTPUT_MATERIALIZED_BYTES'))),
      tile('Spilled', size(sum(status.stages, stage => stage.spilledBytes))), tile('Written', size(builtin('BYTES_WRITTEN')))),
    status.error && html('pre', {class: 'callout failed'}, status.error),
    [...status.hints, ...status.notes.map(note => `Note: ${note}`)].map(hint => html('p', {class: 'callout hint'}, hint)));
}

function showStages({status}) {
  const headings = ['#Stage', 'Steps', 'State', 'Progress', '#Tasks', '#Time', '#Rows in', '#Rows out', '#Spilled'];
  show('stages', table(headings, status.stages, (stage, index) => [
    `${index + 1}`, stage.name, pill(stage.state),
    stage.state === 'skipped' ? faint('broadcast') : meter(stage.progress, stageColor(index + 1)),
    ...[`${exact(stage.tasksDone)}/${exact(stage.tasks)}`, duration(stage.elapsedMs), count(stage.recordsIn),
      count(stage.recordsOut), size(stage.spilledBytes)].map(text => stage.tasks ? text : '')]));
}

// With more partitions than pixels, the largest of neighbours shows.
function drawPartitions(canvas, number, parts) {
  const kHeight = 90;
  const {pen, width, color} = painter(canvas, kHeight, x => {
    const near = parts.slice(Math.floor(x / step), Math.floor((x + 1) / step) + 1).filter(Boolean);
    const part = near.sort((a, b) => b.recordsIn - a.recordsIn)[0];
    return part && `Partition ${part.task}: ${counted(part.recordsIn, 'row')}, ${size(part.bytesIn)}`;
  });
  const step = Math.min(width / parts.length, 64);
  const largest = most(parts, part => part.recordsIn) || 1;
  pen.fillStyle = color('--line');
  pen.fillRect(0, kHeight - 1, width, 1);
  pen.fillStyle = color(stageVariable(number));
  parts.forEach(part => {
    const height = Math.max((kHeight - 1) * part.recordsIn / largest, 1);
    pen.fillRect(part.task * step, kHeight - 1 - height, step > 4 ? 0.85 * step : Math.max(step, 1.5), height);
  });
}

function showPartitions({status, details}) {
  const shuffled = new Set(details.flows.filter(flow => flow.kind === 'shuffle').map(flow => flow.to));
  const done = groupBy(details.attempts.filter(one => one.outcome === 'succeeded' && shuffled.has(one.stage)), one => one.stage);
  const numbers = [...shuffled].filter(number => status.stages[number - 1].tasks).sort((a, b) => a - b);
  const drawings = [];
  const [panels, rest] = limited(numbers, 24, number => {
    const parts = new Array(status.stages[number - 1].tasks);
    for (const attempt of done.get(number) ?? []) parts[attempt.task] = attempt;
    const rows = sum(details.flows.filter(flow => flow.kind === 'shuffle' && flow.to === number), flow => flow.records);
    const keys = details.hotKeys.filter(key => key.stage === number).slice(0, 5);
    const canvas = html('canvas', {role: 'img', 'aria-label': `The rows in each partition of stage ${number}`});
    if (done.has(number)) drawings.push(() => drawPartitions(canvas, number, parts));
    return html('div', {},
      html('h3', {}, `Stage ${number} `,
        faint(counted(parts.length, 'partition')),
        done.has(number) && faint(`, the largest with ${count(most(parts, part => part.recordsIn))} rows`)),
      done.has(number) && canvas,
      keys.length > 0 && table(['Hottest keys', '#Partition', '#Rows, about', 'Share'], keys, key =>
        [html('code', {}, key.key), `${key.partition}`, count(key.records), meter(key.records / rows, stageColor(number))]));
  });
  show('partitions', numbers.length ? panels : faint('No shuffle has been read.'), rest);
  drawings.forEach(draw => draw());
}

function showWorkers({details}) {
  const attempts = groupBy(details.attempts, attempt => attempt.worker);
  show('workers', table(['Worker', '#Slots', '#Attempts', '#Peak memory', ''], details.workers, (worker, index) => [
    html('span', {title: worker.loss}, workerName(worker), ' ', worker.loss && pill('lost')), `${worker.slots}`,
    exact(attempts.get(index)?.length ?? 0), `${size(worker.peakMemory)} of ${size(worker.memory)}`,
    meter(worker.peakMemory / worker.memory, 'var(--running)')]));
}

function showSideData({details}) {
  show('side-data', table(['Name', '#References', '#At most', '#Leases'], details.sideData, entry =>
    [html('span', {title: entry.path}, entry.name), exact(entry.references), exact(entry.mostReferences), exact(entry.leases)]));
}

function matching(filterId, items, textOf) {
  const wanted = byId(filterId).value.toLowerCase();
  return wanted ? items.filter(item => textOf(item).toLowerCase().includes(wanted)) : items;
}

function showCounters({counts}) {
  const names = new Map(counts.displayNames.map(({group, name, shown}) => [JSON.stringify([group, name]), shown]));
  const shown = (group, name) => names.get(JSON.stringify([group, name]));
  const isBuiltin = counter => kBuiltinGroup.test(counter.group);
  const rows = [...counts.totals.filter(one => !isBuiltin(one)), ...counts.totals.filter(one => isBuiltin(one) && one.value)]
    .map(one => [shown(one.group, '') ?? (isBuiltin(one) ? 'built in' : one.group), shown(one.group, one.name) ?? one.name, one.value]);
  show('counters', table(['Group', 'Counter', '#Value'], matching('counter-filter', rows, row => row.join(' ')),
    ([group, name, value]) => [faint(group), name, exact(value)]));
}

function showLogs({status, details: {attempts, workers}}) {
  const textOf = attempt => [attempt.log.trimEnd(), attempt.error, attempt.outcome === 'lost' && workers[attempt.worker].loss]
    .filter(Boolean).join('\n');
  const found = matching('log-filter', attempts.filter(attempt => attempt.status || textOf(attempt)),
    attempt => `${attemptTitle(attempt, workers)} ${attempt.outcome} ${attempt.input} ${attempt.status} ${textOf(attempt)}`);
  const wasOpen = new Map([...byId('logs').querySelectorAll('details')].map(entry => [entry.dataset.key, entry.open]));
  const [entries, rest] = limited(found.sort((a, b) => hasFailed(b) - hasFailed(a)), 50, (attempt, index) => {
    const key = `${status.id} ${attempt.stage} ${attempt.task} ${attempt.attempt}`;
    return html('details', {'data-key': key, open: wasOpen.get(key) ?? index === 0},
      html('summary', {}, pill(attempt.outcome), ` ${attemptTitle(attempt, workers)} `, faint(attempt.status || attempt.input)),
      html('pre', {}, textOf(attempt) || attempt.status));
  });
  show('logs', found.length ? entries : faint('None.'), rest);
}
