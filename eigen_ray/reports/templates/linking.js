"use strict";

// A value and its box share `data-value`, and light up together.
function twins(event) {
  const own = event.target.closest?.("[data-value]");
  const all = own?.closest(".record").querySelectorAll("[data-value]") ?? [];
  return [...all].filter((other) => other.dataset.value === own.dataset.value);
}

for (const [name, lit] of [["mouseover", true], ["mouseout", false]]) {
  document.addEventListener(name, (event) => {
    for (const twin of twins(event)) twin.classList.toggle("lit", lit);
  });
}
document.addEventListener("click", (event) => {
  for (const twin of twins(event)) twin.scrollIntoView({ block: "nearest" });
});
