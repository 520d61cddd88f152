const form = document.getElementById("filters");
const filter = document.getElementById("filter");
const choices = [...form.querySelectorAll("select")];
const entries = [...document.querySelectorAll(".entry")].map(element => ({
  element,
  // Not the labels, or a word such as "search" would fit most entries.
  text: [...element.querySelectorAll(".text, blockquote, code, s")].map(each => each.textContent).join(" ").toLowerCase(),
  values: Object.fromEntries(choices.map(({ name }) => [name, JSON.parse(element.dataset[name])])),
}));

function show() {
  const words = filter.value.toLowerCase().split(/\s+/);
  const chosen = choices.filter(choice => choice.value);
  let shown = 0;
  for (const { element, text, values } of entries) {
    const fits =
      words.every(word => text.includes(word)) && chosen.every(({ name, value }) => values[name].includes(value));
    element.hidden = !fits;
    shown += fits;
  }
  for (const group of document.querySelectorAll(".group")) {
    group.hidden = !group.querySelector(".entry:not([hidden])");
  }
  document.getElementById("count").textContent = entries.length ? `${shown} of ${entries.length}` : "";
  document.getElementById("no-match").hidden = shown > 0 || !entries.length;
}

function clear() {
  for (const field of [filter, ...choices]) field.value = "";
  show();
}

form.addEventListener("input", () => {
  show();
  // Far down a long list, the first matches would otherwise be out of sight.
  const memory = document.getElementById("memory");
  if (memory.getBoundingClientRect().top < 0) memory.scrollIntoView();
});
form.addEventListener("reset", clear);
form.addEventListener("submit", event => event.preventDefault());

document.addEventListener("keydown", event => {
  if (event.key === "/" && event.target !== filter) {
    event.preventDefault();
    filter.focus();
  }
});

for (const link of document.querySelectorAll('a[href^="#entry-"]')) {
  link.addEventListener("click", event => {
    event.preventDefault();
    const entry = document.querySelector(link.hash);
    if (entry.hidden) clear();
    entry.open = true;
    entry.scrollIntoView();
    entry.querySelector("summary").focus();
  });
}

show();
