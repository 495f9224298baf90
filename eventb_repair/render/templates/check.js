const form = document.querySelector("#filters");
const scope = document.querySelector("#scope");
const rows = [...document.querySelectorAll("#table tbody tr")];
const selects = [...form.querySelectorAll("select")];
let texts = null;
let place = "";

function filter() {
  texts ??= rows.map((row) => row.textContent.toLowerCase());
  const words = form.elements.text.value.toLowerCase().split(/\s+/);
  const chosen = selects.filter((select) => select.value);
  let shown = 0;
  rows.forEach((row, index) => {
    const has = (name, value) => row.dataset[name].split("|").includes(value);
    row.hidden = !words.every((word) => texts[index].includes(word))
      || !chosen.every((select) => has(select.name, select.value))
      || (place !== "" && !has("at", place));
    shown += !row.hidden;
  });
  document.querySelector("#shown").textContent = shown;
}

function showOnly(link) {
  form.reset();
  place = link?.dataset.place ?? "";
  scope.textContent = place && `, those of ${link.dataset.name}`;
  form.elements.status.value = link?.dataset.status ?? "";
  filter();
}

form.hidden = false;
form.oninput = filter;
form.onsubmit = (event) => event.preventDefault();
document.querySelector("#all").onclick = () => showOnly(null);
document.onclick = (event) => {
  const link = event.target.closest("a");
  const target = link && document.querySelector(link.getAttribute("href"));
  if (!target) return;
  if (link.matches("[data-place], [data-status]")) showOnly(link);
  target.closest("details")?.setAttribute("open", "");
};

let folded = [];
onbeforeprint = () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  folded.forEach((each) => { each.open = true; });
};
onafterprint = () => folded.forEach((each) => { each.open = false; });
