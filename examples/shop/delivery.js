// A widget with a registry of its own, as many had before browsers offered one.
const RATES = { Europe: { days: 3, euros: 4 }, Americas: { days: 7, euros: 9 }, Elsewhere: { days: 12, euros: 14 } };
const select = document.querySelector('select');

function estimate(region) {
  const text = `${region}: ${RATES[region].days} days, €${RATES[region].euros}`;
  select.value = region;
  document.querySelector('output').value = text;
  return text;
}

select.append(...Object.keys(RATES).map((region) => new Option(region)));
select.onchange = () => estimate(select.value);
estimate(select.value);

navigator.modelContext = {
  listTools: () => [
    {
      name: 'estimate_delivery',
      description: 'Tell how long delivery to a region takes, and its price.',
      inputSchema: {
        type: 'object',
        properties: { region: { type: 'string', enum: Object.keys(RATES) } },
        required: ['region'],
      },
      annotations: { readOnlyHint: true },
    },
  ],
  callTool: (_name, { region }) => estimate(region),
};
