// Starts reveal.js, once each slide's type has been made small enough to fit.

const printing = location.search.includes("print-pdf");
const showAnswer = (within) => within.querySelector("[data-right]")?.click();

const spills = (box) =>
  box.scrollHeight > box.clientHeight + 2 || box.scrollWidth > box.clientWidth + 2;

function shrink(element, smallest, watched = element) {
  let size = parseFloat(getComputedStyle(element).fontSize);
  while (size > smallest && spills(watched)) element.style.fontSize = `${--size}px`;
}

function fit(sheet) {
  for (const formula of sheet.querySelectorAll(".formula")) {
    shrink(formula, 36);
    formula.style.flexWrap = spills(formula) ? "wrap" : "nowrap";
    shrink(formula, 24);
  }
  for (const listing of sheet.querySelectorAll("pre")) {
    listing.style.width = "max-content";
    shrink(listing, 24, sheet.querySelector(".matter"));
    Object.assign(listing.style, { width: "", whiteSpace: "pre-wrap" });
  }
  shrink(sheet, 24, sheet.querySelector(".matter"));
}

addEventListener("load", async () => {
  document.querySelectorAll("img").forEach((image) => (image.loading = "eager"));
  document.body.classList.add("measuring");
  await Promise.all([...document.fonts].map((font) => font.load()));
  document.querySelectorAll(".sheet").forEach(fit);
  document.body.classList.remove("measuring");
  if (printing) document.querySelectorAll(".quick-check").forEach(showAnswer);

  Reveal.on("fragmentshown", () => showAnswer(Reveal.getCurrentSlide()));
  Reveal.initialize({
    plugins: [RevealNotes],
    width: 1280,
    height: 720,
    margin: 0,
    maxScale: 4,
    center: false,
    hash: true,
    slideNumber: "c/t",
    transition: "none",
    backgroundTransition: "none",
    controlsTutorial: false,
    scrollActivationWidth: null,
    pdfSeparateFragments: false,
    pdfMaxPagesPerSlide: 1,
  });
});

// A control that kept the focus after a click would swallow the keys that turn the page.
addEventListener("click", ({ detail }) => detail && setTimeout(() => document.activeElement.blur()));
