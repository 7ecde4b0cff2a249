// The stage graph, from left to right.

const kNodeHeight = 62, kRowHeight = 80, kColumnGap = 76;

// Each node stands just left of the first one that it feeds, which keeps edges short.
function layOutGraph(stages, flows) {
  const ofStage = stages.map((stage, index) => ({stage, number: index + 1, width: 150, targets: []}));
  const nodes = ofStage.filter(node => node.stage.state !== 'skipped');
  const edges = flows.map(flow => {
    const end = number => number ? ofStage[number - 1] : nodes[nodes.push({name: flow.name, width: 104, targets: []}) - 1];
    const edge = {flow, from: end(flow.from), to: end(flow.to)};
    edge.from.targets.push(edge.to);
    return edge;
  });
  const depth = node => (node.depth ??= most(node.targets, target => depth(target) + 1));
  const columns = [...groupBy(nodes, depth)].sort(([a], [b]) => a - b).map(([, column]) => column);
  const height = kRowHeight * most(columns, column => column.length);
  const width = sum(columns, column => most(column, node => node.width) + kColumnGap) - kColumnGap + 4;
  let right = width - 2;
  for (const column of columns) {
    const wanted = node => node.targets.length ? sum(node.targets, target => target.y) / node.targets.length : 0;
    column.sort((a, b) => wanted(a) - wanted(b));
    column.forEach((node, row) => {
      node.x = right - node.width;
      node.y = height / 2 + (row - (column.length - 1) / 2) * kRowHeight;
    });
    right -= most(column, node => node.width) + kColumnGap;
  }
  return {nodes, edges, width, height};
}

const shortened = (text, length) => text.length > length ? `${text.slice(0, length - 1)}…` : text;

function graphNode({stage, number, name, x, y, width}) {
  const place = {transform: `translate(${x} ${y - kNodeHeight / 2})`};
  if (!stage) {
    return svg('g', place, svg('title', {}, name), svg('rect', {class: 'outside', y: 16, width, height: 30, rx: 15}),
      svg('text', {x: width / 2, y: 35, 'text-anchor': 'middle'}, shortened(name.split('/').findLast(Boolean) ?? name, 14)));
  }
  const bar = (share, fill) => svg('rect', {x: 10, y: 48, width: (width - 20) * share, height: 5, rx: 2.5, fill});
  return svg('g', {...place, class: stage.state}, svg('title', {}, stage.name),
    svg('rect', {class: 'box', width, height: kNodeHeight, rx: 8}),
    svg('text', {class: 'strong', x: 10, y: 20}, `Stage ${number}`),
    svg('text', {class: 'faint', x: width - 10, y: 20, 'text-anchor': 'end'},
      stage.tasks ? `${count(stage.tasksDone)}/${count(stage.tasks)}` : ''),
    svg('text', {class: 'faint', x: 10, y: 38}, shortened(stage.name, 21)),
    bar(1, 'var(--track)'), bar(stage.progress, stageColor(number)));
}

function graphEdge({flow, from, to}, mostBytes) {
  const [left, right] = [from.x + from.width, to.x];
  const middle = (left + right) / 2;
  // Where edges meet, each has its amounts at its own end.
  const y = from.targets.length > 1 ? to.y : from.y;
  return svg('g', {}, svg('title', {}, `${flow.kind}: ${exact(flow.records)} records, ${exact(flow.bytes)} bytes`),
    svg('path', {class: `edge ${flow.kind}`, 'stroke-width': 1.5 + 5 * Math.sqrt(flow.bytes / mostBytes),
      d: `M${left} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${right} ${to.y}`}),
    flow.records > 0 && svg('text', {class: 'amount', x: middle, y: y - 8}, `${count(flow.records)} rows`),
    flow.bytes > 0 && svg('text', {class: 'amount faint', x: middle, y: y + 17}, size(flow.bytes)));
}

function showGraph({status, details}) {
  if (!status.stages.length) return show('graph');
  const {nodes, edges, width, height} = layOutGraph(status.stages, details.flows);
  const mostBytes = most(details.flows, flow => flow.bytes) || 1;
  // It shrinks a little before it scrolls.
  const style = {width: '100%', 'max-width': `${width}px`, 'min-width': `${0.8 * width}px`};
  show('graph', svg('svg', {viewBox: `0 0 ${width} ${height}`, style},
    edges.map(edge => graphEdge(edge, mostBytes)), nodes.map(graphNode)));
}
