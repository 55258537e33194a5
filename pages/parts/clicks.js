// A second click or key press must not reach what took the first one's place: the next wait's Approve, or Debug where
// Stop was. This guards every control of every page, Streamlit's and the Studio's alike.
if (!window.planboardGuardsClicks) {
  window.planboardGuardsClicks = true;

  const SOON_MS = 600; // systems allow a double-click 500
  const NEAR_PX = 8;
  const CONTROL = "button, a[href], summary, label, [role=menuitem], [role=option], [role=tab]";
  const ONCE = "[data-wait] *, [data-testid=stFormSubmitButton] *"; // pressing these twice is never meant
  const ENTERS = ["Enter", " "];

  let [last, before, isRefused] = [null, null, false];

  const controlOf = ({ target }) => target.closest?.(CONTROL) ?? null;

  // React gives an old element a new meaning: by its words, or by moving a list's next row into it.
  const meaningOf = (control) =>
    control && `${control.textContent} ${control.closest("form, section")?.querySelectorAll(CONTROL).length}`;

  function press(event) {
    const control = controlOf(event);
    const { timeStamp: at, clientX: x, clientY: y, key } = event;
    [before, last] = [last, { control, meaning: meaningOf(control), at, x, y, key }];
    const isNear = before && (key ? before.key : Math.hypot(x - before.x, y - before.y) <= NEAR_PX);
    isRefused = Boolean(isNear) && SOON_MS > at - before.at && meansOther();
  }

  function meansOther() {
    const { control, meaning } = last;
    if (control === null) return false;
    if (control.matches(ONCE)) return true;
    const wasScrolledTo = before.hasScrolled && before.control?.isConnected && control !== before.control;
    return !wasScrolledTo && (control !== before.control || meaning !== before.meaning);
  }

  // Holding a key types, moves or undoes. It never runs, approves or goes on.
  function actsWhenHeld(event) {
    if (/^F\d+$/.test(event.key)) return true;
    if (!ENTERS.includes(event.key)) return false;
    return event.ctrlKey || event.metaKey || !event.target.closest?.("input, textarea, [contenteditable]");
  }

  function refuse(event) {
    event.preventDefault();
    event.stopPropagation();
  }

  const on = (type, listener) => addEventListener(type, (event) => event.isTrusted && listener(event), true);
  const refuseWithItsPress = (event) => isRefused && controlOf(event) && refuse(event);

  on("pointerdown", (event) => {
    press(event);
    refuseWithItsPress(event);
  });
  on("mousedown", (event) => {
    isRefused ||= Boolean(event.detail > 1 && last && before) && meansOther(); // a system set to slow double-clicks
    refuseWithItsPress(event);
  });
  for (const type of ["pointerup", "mouseup"]) {
    on(type, (event) => {
      if (last) last.at = event.timeStamp;
      refuseWithItsPress(event);
    });
  }
  on("click", (event) => {
    // A short run has ended by then. Run may have been disabled at the press, which then sent no event.
    isRefused ||= event.detail > 1 && Boolean(controlOf(event)?.matches("[data-run]"));
    refuseWithItsPress(event);
    isRefused = false;
  });
  on("keydown", (event) => {
    if (event.repeat) {
      if (actsWhenHeld(event) && (event.key !== " " || controlOf(event))) refuse(event); // Space also scrolls
    } else if (ENTERS.includes(event.key) && actsWhenHeld(event)) {
      press(event);
      refuseWithItsPress(event);
    } else {
      [last, isRefused] = [null, false];
    }
  });
  on("scroll", ({ target }) => {
    if (last?.control && target.contains(last.control)) last.hasScrolled = true;
  });
  addEventListener("input", (event) => event.target.matches?.("textarea, [type=text]") && (last = null), true);
}
