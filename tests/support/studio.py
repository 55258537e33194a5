"""The Studio as a person meets it."""

from urllib.parse import quote

from playwright.sync_api import expect

from planboard.formats import planfile

TWO_DESKS = """\
inputs: {ticket: refund}
steps:
  - {id: E1, tool: text, args: "#ticket", route: {refund: E2, "*": E3}}
  - {id: E2, tool: text, args: Billing}
  - {id: E3, tool: text, args: Tech}
"""


class StudioPage:
    def __init__(self, page, app):
        self.page, self.app = page, app
        self.result = page.get_by_role("region", name="Result")
        self.rows = page.locator("[data-row]")

    def open(self, name, text=None, *, pace=0):
        """Open a plan, after writing it if `text` is given. A `pace` of None leaves the default."""
        self.file = self.app.workspace.plans / f"{name}.yaml"
        if text is not None:
            self.file.write_text(text if isinstance(text, str) else planfile.write(text), encoding="utf-8")
        if pace is not None:
            self.page.add_init_script(f"localStorage.setItem('planboard.pace', {pace})")
        self.page.goto(f"{self.app.url}/studio?plan={quote(name)}")
        expect(self.page.locator("[data-save]")).to_be_visible()
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def card(self, step):
        return self.page.locator(f'[data-step="{step}"]')

    def select(self, step, **options):
        self.card(step).locator(".pb-card-title").click(**options)

    def outlet(self, step, port="output"):
        if port in ("route", "error"):
            self.card(step).locator(".pb-card-title").hover()
            return self.card(step).locator(f'[data-new-port="{port}"]')
        return self.card(step).locator(f'[data-handleid="{port}"]')

    def edge(self, source, target):
        return self.page.locator(f'[data-edge^="{source}>{target}:"]')

    def point_on(self, edge, along=0.5):
        point = edge.locator("path").first.evaluate(
            """(path, along) => {
              const point = path.getPointAtLength(path.getTotalLength() * along);
              const { x, y } = point.matrixTransform(path.getScreenCTM());
              return [x, y];
            }""",
            along,
        )
        return tuple(point)

    def drag(self, start, end):
        """Each is a locator or a point."""
        if isinstance(start, tuple):
            self.page.mouse.move(*start)
        else:
            start.hover()
        self.page.mouse.down()
        self.page.mouse.move(*middle(end), steps=4)
        self.page.mouse.up()

    def pick(self, name):
        self.page.get_by_role("dialog").get_by_role("option", name=name, exact=True).click()

    def start(self, **inputs):
        for name, text in inputs.items():
            self.page.get_by_role("region", name="Inputs").get_by_label(name, exact=True).fill(text)
        before = self.result.get_attribute("data-run-id") or ""
        self.button("Run").click()
        expect(self.page.locator(f'[data-run-id]:not([data-run-id="{before}"])')).to_be_visible()

    def run(self, ends="done", **inputs):
        self.start(**inputs)
        expect(self.result).to_have_attribute("data-run-status", ends)
        return self.result.locator("[data-value], [role=alert]").first.inner_text()

    def statuses(self):
        cards = self.page.locator("[data-step]")
        return dict(cards.evaluate_all("cards => cards.map(card => [card.dataset.step, card.dataset.status])"))

    def viewport(self):
        return self.page.locator(".react-flow__viewport").evaluate("element => element.style.transform")

    def saved(self):
        """The file, once every change has been confirmed."""
        expect(self.page.locator("[data-save]")).to_have_attribute("data-save", "saved")
        return planfile.read(self.file.read_text(encoding="utf-8")).document

    def step(self, step_id):
        return next(step for step in self.saved()["steps"] if step["id"] == step_id)


def middle(target):
    if isinstance(target, tuple):
        return target
    box = target.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
