// The attempts of each worker over time, on a canvas, which takes any number of them.

const workerName = worker => worker.name || 'this process';

function attemptTitle(attempt, workers) {
  return `Stage ${attempt.stage}, task ${attempt.task}, attempt ${attempt.attempt} on ${workerName(workers[attempt.worker])}`;
}

// A worker that was started again shares the band of the one before it. Attempts come in the order of their starts.
function bandsOf({workers, attempts}) {
  const bands = new Map(workers.map(worker => [workerName(worker), []]));
  for (const attempt of attempts) {
    const lanes = bands.get(workerName(workers[attempt.worker]));
    lanes.find(lane => lane.at(-1).endMs <= attempt.startMs)?.push(attempt) ?? lanes.push([attempt]);
  }
  return [...bands].filter(([, lanes]) => lanes.length).sort(([a], [b]) => a.localeCompare(b, 'en', {numeric: true}));
}

const hasFailed = attempt => attempt.outcome === 'failed' || attempt.outcome === 'lost';
const wasWasted = attempt => attempt.outcome === 'killed' || attempt.outcome === 'discarded';

function showLegend({status, details: {attempts}}) {
  const entry = (mark, text) => html('span', {}, mark, text);
  const stages = status.stages.flatMap((stage, index) => stage.tasks ? [index + 1] : []).slice(0, 6);
  const tally = (test, mark, text) => attempts.some(test) && entry(mark, `${exact(attempts.filter(test).length)} ${text}`);
  show('legend', stages.map(number => entry(dot(stageColor(number)), `stage ${number}`)),
    tally(hasFailed, dot('var(--failed)'), 'failed or lost'), tally(wasWasted, dot('var(--faint)'), 'not used'),
    tally(attempt => attempt.speculative, html('span', {class: 'dot speculative'}), 'speculative'));
}

function showTimeline(job) {
  const kLabels = 120, kAxis = 22;
  const bands = bandsOf(job.details);
  const laneCount = sum(bands, ([, lanes]) => lanes.length + 0.3);
  const laneHeight = Math.min(24, 520 / (laneCount || 1));
  const span = Math.max(job.status.elapsedMs, most(job.details.attempts, attempt => attempt.endMs), 1);
  const rows = [];
  const {pen, width, color} = painter(byId('timeline'), kAxis + laneCount * laneHeight, (x, y) => {
    const attempt = rows.find(row => y >= row.top && y < row.top + laneHeight)
      ?.lane.findLast(one => x >= xOf(one.startMs) && x <= xOf(one.endMs) + 2);
    return attempt && [attemptTitle(attempt, job.details.workers), attempt.input,
      `${attempt.speculative ? 'speculative, ' : ''}${attempt.outcome}, ${duration(attempt.endMs - attempt.startMs)}, ` +
      counted(attempt.recordsIn, 'row'), attempt.status, shortened(attempt.error, 300)].filter(Boolean).join('\n');
  });
  const xOf = ms => kLabels + (width - kLabels - 3) * ms / span;

  const roughStep = span / Math.max(width / 130, 1);
  const step = [1, 2, 5, 10].map(factor => factor * 10 ** Math.floor(Math.log10(Math.max(roughStep, 1))))
    .find(candidate => candidate >= roughStep);
  for (let ms = 0; ms <= span; ms += step) {
    pen.fillStyle = color('--line');
    pen.fillRect(xOf(ms), 0, 1, kAxis + laneCount * laneHeight);
    pen.fillStyle = color('--faint');
    if (xOf(ms) < width - 50) pen.fillText(duration(ms), xOf(ms) + 4, 8);
  }

  let top = kAxis, lastLabel = 0;
  for (const [name, lanes] of bands) {
    const middle = top + lanes.length * laneHeight / 2;
    pen.fillStyle = color('--text');
    if (middle - lastLabel >= 14) pen.fillText(shortened(name, 20), 0, lastLabel = middle, kLabels - 8);
    lanes.forEach((lane, index) => rows.push({lane, top: top + index * laneHeight}));
    top += (lanes.length + 0.3) * laneHeight;
  }

  // Setbacks are drawn last and wider, so that thousands of other attempts do not hide them.
  const height = laneHeight > 5 ? laneHeight - 2 : laneHeight;
  pen.strokeStyle = color('--text');
  pen.lineWidth = 2;
  for (const setbacks of [false, true]) {
    for (const {lane, top: y} of rows) {
      for (const attempt of lane) {
        if ((hasFailed(attempt) || attempt.speculative) !== setbacks) continue;
        const x = xOf(attempt.startMs), length = xOf(attempt.endMs) - x;
        const box = [x, y, Math.max(length > 4 ? length - 1 : length, setbacks ? 3 : 1), Math.max(height, setbacks ? 3 : 0)];
        pen.fillStyle = color(hasFailed(attempt) ? '--failed' : wasWasted(attempt) ? '--faint' : stageVariable(attempt.stage));
        pen.globalAlpha = attempt.outcome === 'running' ? 0.6 : 1;
        pen.fillRect(...box);
        if (attempt.speculative) pen.strokeRect(...box);
      }
    }
  }
}
