// A real site writes endpoint and provider into the tag. Here, they are whatever the shop was started with.
fetch('/model.json')
  .then((response) => (response.ok ? response.json() : {}))
  .then((attributes) => {
    for (const pair of Object.entries(attributes)) document.querySelector('pagewire-chat').setAttribute(...pair);
  });
