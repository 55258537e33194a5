// Streamlit sends a text area's text only on leaving it or at Ctrl+Enter, so a reload would lose what is being typed.
if (!window.planboardSendsTask) {
  window.planboardSendsTask = true;
  let pause;
  const sendSoon = ({ target, isComposing }) => {
    if (!target.matches(":is(.st-key-task, .st-key-pasted) textarea")) return;
    clearTimeout(pause);
    const keys = { key: "Enter", ctrlKey: true, bubbles: true };
    if (!isComposing) pause = setTimeout(() => target.dispatchEvent(new KeyboardEvent("keydown", keys)), 300);
  };
  document.addEventListener("input", sendSoon);
  document.addEventListener("compositionend", sendSoon);
}
