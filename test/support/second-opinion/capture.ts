// Asks Chromium for a page's layout snapshot and accessibility tree, and joins the two into one tree of nodes.

const STYLES = [
  ...['display', 'visibility', 'content-visibility', 'opacity', 'position', 'transform', 'overflow-x', 'overflow-y'],
  ...['clip', 'clip-path', 'font-size', 'font-family', '-webkit-text-fill-color', '-webkit-text-stroke-width'],
  ...['text-shadow', 'background-color', 'background-image', 'background-clip', 'color-scheme', 'pointer-events'],
];

/** The document node of a Puppeteer frame. A frame's document is a child of its element, whichever process has it. */
export async function captureDocument(frame) {
  const documents = await captureProcess(frame);
  return documents.find(({ frameId }) => frameId === frame._id);
}

async function captureProcess(frame) {
  const { client } = frame;
  const request = { computedStyles: STYLES, includePaintOrder: true, includeDOMRects: true };
  const { documents, strings } = await client.send('DOMSnapshot.captureSnapshot', request);
  const trees = documents.map((document) => nodesOf(document, strings));
  const byId = new Map(trees.flat().map((node) => [node.id, node]));
  for (const [index, { nodes }] of documents.entries())
    for (const [owner, content] of entriesOf(nodes.contentDocumentIndex)) adopt(trees[index][owner], trees[content][0]);
  for (const inner of framesFrom(frame)) {
    if (inner.client === client) {
      const { nodes } = await client.send('Accessibility.getFullAXTree', { frameId: inner._id });
      for (const node of nodes) if (byId.has(node.backendDOMNodeId)) byId.get(node.backendDOMNodeId).ax = axOf(node);
    } else if (inner.parentFrame().client === client) {
      const { backendNodeId } = await client.send('DOM.getFrameOwner', { frameId: inner._id });
      if (byId.has(backendNodeId)) adopt(byId.get(backendNodeId), await captureDocument(inner));
    }
  }
  return trees.map(([root]) => root);
}

const framesFrom = (frame) => [frame, ...frame.childFrames().flatMap(framesFrom)];
const entriesOf = (rare) => rare?.index.map((node, index) => [node, rare.value?.[index] ?? true]) ?? [];
const boxOf = ([left, top, width, height]) => ({ left, top, right: left + width, bottom: top + height, width, height });

function adopt(parent, child) {
  child.parent = parent;
  parent.children.push(child);
}

function axOf({ ignored, ignoredReasons = [], role, name, value }) {
  const ignoredFor = ignored ? ignoredReasons.map((reason) => reason.name) : undefined;
  return { ignoredFor, role: role?.value, name: name?.value ?? '', value: `${value?.value ?? ''}` };
}

/** The snapshot has the flat tree: slotted nodes are under their slots, and those with no slot are absent. */
function nodesOf({ nodes, layout, textBoxes, frameId, scrollOffsetX, scrollOffsetY }, strings) {
  const all = nodes.backendNodeId.map((id, index) => {
    const pairs = nodes.attributes[index].map((string) => strings[string] ?? '');
    const attributes = Object.fromEntries(pairs.flatMap((name, at) => (at % 2 ? [] : [[name, pairs[at + 1]]])));
    const [tag, data] = [strings[nodes.nodeName[index]].toLowerCase(), strings[nodes.nodeValue[index]] ?? ''];
    return { id, index, tag, data, attributes, children: [], texts: [] };
  });
  for (const [index, parent] of nodes.parentIndex.entries()) if (parent >= 0) adopt(all[parent], all[index]);
  for (const values of [nodes.inputValue, nodes.textValue])
    for (const [index, value] of entriesOf(values)) all[index].value = strings[value] ?? '';
  for (const [index] of entriesOf(nodes.optionSelected)) all[index].isSelected = true;
  const texts = layout.nodeIndex.map((index, at) => {
    const node = all[index];
    const style = Object.fromEntries(layout.styles[at].map((string, which) => [STYLES[which], strings[string]]));
    // A pseudo-element has several layout objects: its own box, and then its texts.
    if (!node.box) Object.assign(node, { box: boxOf(layout.bounds[at]), style, paintOrder: layout.paintOrders[at] });
    const [left = 0, top = 0] = layout.scrollRects[at];
    node.scrolled ??= { left, top };
    const text = { text: strings[layout.text[at]], lines: [] };
    if (text.text) node.texts.push(text);
    return text;
  });
  for (const [at, owner] of textBoxes.layoutIndex.entries()) {
    const start = textBoxes.start[at];
    texts[owner].lines.push({ start, end: start + textBoxes.length[at], box: boxOf(textBoxes.bounds[at]) });
  }
  Object.assign(all[0], { frameId: strings[frameId], scroll: { x: scrollOffsetX, y: scrollOffsetY }, all });
  for (const node of all) node.document = all[0];
  return all;
}
