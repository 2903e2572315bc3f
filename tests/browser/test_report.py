"""The HTML report in Chromium. Needs playwright, and chromium on PATH.

REASK=target/debug/reask python tests/browser/test_report.py
"""

import json
import os
import re
import tempfile
import unittest
from pathlib import Path
from typing import Any

import scene
from playwright.sync_api import Locator, Page, expect

REASK = Path(os.environ.get("REASK", "target/debug/reask"))
PHONE = {"width": 360, "height": 740}
MARKUP = "</script><!--<img src=x onerror=alert(1)>\"'><b id=injected>&amp;"
HIDDEN = "\u2028\u202e\x1b\x00"

# The lowest contrast of any text against what is behind it, by WCAG's formula.
LOWEST_CONTRAST = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (colours) => {
    for (const colour of colours) {
      pen.fillStyle = colour;
      pen.fillRect(0, 0, 1, 1);
    }
    const linear = (byte) => (byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...pen.getImageData(0, 0, 1, 1).data].map(linear);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const behind = (node) => (node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : []);
  const hasText = (node) => [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
  const shown = [...document.body.querySelectorAll("*")].filter((node) => hasText(node) && node.checkVisibility());
  return Math.min(...shown.map((node) => {
    const ratio = luminance([getComputedStyle(node).color]) / luminance(behind(node));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


def odd_report(folder: Path) -> Path:
    """Markup and hidden characters in all that a user or a model writes, and one huge reply."""
    odd = MARKUP + HIDDEN
    task = folder / "odd"
    task.mkdir()
    (task / "schema.json").write_text(json.dumps({"description": odd, "additionalProperties": {"type": "string"}}))
    (task / "task.toml").write_text(f"prompt = {json.dumps(odd)}\nschema = 'schema.json'\ncases = 'cases.jsonl'")
    cases = [{"id": odd, "input": odd, "expect": {odd: "label " + odd}}, {"id": "huge", "input": "全角ＡＢＣ"}]
    scene.write_cases(task, cases)
    long = "".join(f"{number}_" for number in range(100_000))

    def reply(turns: list[str]) -> str:
        if "全角" in turns[0]:
            return json.dumps({"before": long, "bad": 12345 if len(turns) == 1 else "mended", "after": long})
        return json.dumps({odd: [odd] if len(turns) == 1 else odd})

    page = folder / "odd.html"
    variants = ("--strategy", "append", "--strategy", "resample", "--model", "openai:a-long-name-of-32B")
    page.write_bytes(scene.evaluate(REASK, task, reply, "--format", "html", *variants))
    return page


class Report(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.orders = scene.orders_report(REASK, folder, scene.orders())
        cls.odd = odd_report(folder)
        # The same results as JSON, resumed and so with no call.
        flags = ("--out", "after.jsonl", "--baseline", "before.jsonl", "--json")
        cls.counts = json.loads(scene.evaluate(REASK, folder / "orders", lambda _: "", *flags))
        cls.browser = cls.enterClassContext(scene.chromium())

    def open(self, path: Path, **options: Any) -> Page:  # noqa: ANN401
        """Any request, dialog, console message or script error fails the test."""
        page = self.browser.new_page(offline=True, **options)
        self.events: list[str] = []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: self.events.append(str(what)))
        page.on("request", lambda request: request.url == path.as_uri() or self.events.append(request.url))
        self.addCleanup(lambda: self.assertEqual(self.events, []))
        self.addCleanup(page.close)
        page.goto(path.as_uri())
        return page

    def open_case(self, row: Locator) -> Locator:
        row.locator("summary").press("Enter")
        expect(row.locator(".body")).to_be_visible()
        return row

    def test_intervals_are_drawn_where_the_json_puts_them(self) -> None:
        panel = self.open(self.orders).locator(".rates .card").first
        for index, side in enumerate(self.counts["baseline"] + self.counts["variants"]):
            rate = panel.locator(".rate").nth(index)
            expect(rate).to_contain_text(f"{side['correct']} of {side['with_expect']}")
            box = rate.locator(".range").evaluate("line => [line.getBBox().x, line.getBBox().width]")
            width = rate.locator("svg").bounding_box()["width"]
            low, high = side["intervals"]["correct"]
            self.assertAlmostEqual(box[0] / width, low, places=2)
            self.assertAlmostEqual((box[0] + box[1]) / width, high, places=2)

    def test_a_changed_case_shows_its_old_answer_beside_its_new_one(self) -> None:
        page = self.open(self.orders)
        for change, lit_side in (("fixed", 0), ("broken", 1)):
            count = self.counts["changes"][0][change]
            page.get_by_role("button", name=f"See the {count} {change}").click()
            expect(page.locator(".case")).to_have_count(count)
            answers = page.locator(".case").first.locator(".glance pre")
            old, new = (answer.bounding_box() for answer in answers.all())
            self.assertEqual(old["y"], new["y"])
            self.assertLess(old["x"], new["x"])
            expect(answers.nth(lit_side).locator("mark.wrong").first).to_be_in_viewport()
            expect(answers.nth(1 - lit_side).locator("mark")).to_have_count(0)

    def test_filters_agree_with_the_counts_of_each_side(self) -> None:
        page = self.open(self.orders)
        for index, side in enumerate(self.counts["baseline"] + self.counts["variants"]):
            page.locator("#side").select_option(str(index))
            wrong = len(side["wrong_cases"])
            for name, count in (("Wrong", wrong), ("Failed", side["failed"]), ("Repaired", side["after_repair"])):
                self.assertGreater(count, 0)
                page.get_by_role("button", name=f"{name} {count}", exact=True).click()
                expect(page.locator(".case")).to_have_count(count)

    def test_only_a_page_of_cases_is_drawn_and_search_reaches_the_rest(self) -> None:
        page = self.open(self.orders)
        expect(page.locator(".case")).to_have_count(50)
        expect(page.locator(".body")).to_have_count(0)
        page.locator("#search").fill("O60")
        expect(page.locator(".case .preview")).to_have_text([scene.orders()[-1]["input"]])
        page.locator("#search").fill("nowhere to be found")
        expect(page.locator("#count")).to_have_text("No case matches.")
        page.locator("#search").fill("")
        page.get_by_role("button", name="Show 10 more").click()
        expect(page.locator(".case")).to_have_count(60)
        expect(page.locator("#more")).to_be_hidden()

    def test_a_path_in_a_chart_leads_to_its_cases_with_the_error_lit(self) -> None:
        page = self.open(self.orders)
        page.locator("[data-error=deliver_on]").click()
        paths = {one["path"]: one["count"] for one in self.counts["variants"][0]["top_paths"]}
        expect(page.locator(".case")).to_have_count(paths["/deliver_on"])
        run = self.open_case(page.locator(".case").first).locator(".run").last
        expect(run.locator(".reply mark.error")).to_have_text(['"soon"'])
        expect(run.locator(".feedback")).to_contain_text("deliver_on")
        page.locator(".at-path").click()
        expect(page.locator(".case")).to_have_count(50)

    def test_a_field_leads_to_its_cases_with_expected_and_got(self) -> None:
        page = self.open(self.orders)
        page.locator("[data-field=quantity]").click()
        page.locator("[data-filter=wrong]").click()
        row = self.open_case(page.locator(".case").first)
        name = row.locator("summary b").inner_text()
        label = next(case["expect"] for case in scene.orders() if case["id"] == name)["quantity"]
        run = row.locator(".run").last
        expect(run.locator(".fault", has_text="quantity").locator("code")).to_have_text([str(label), str(label + 1)])
        expect(run.locator(".reply mark.wrong").first).to_have_text(str(label + 1))

    def test_damage_is_marked_on_the_row_and_on_the_value(self) -> None:
        page = self.open(self.orders)
        page.locator("[data-filter=damaged]").click()
        row = self.open_case(page.locator(".case").first)
        expect(row.locator("summary .pill.damage")).to_be_visible()
        expect(row.locator(".run").last).to_contain_text(re.compile("still carries.*deliver_on changed from"))

    def test_text_stays_text(self) -> None:
        page = self.open(self.odd)
        page.locator("#side").select_option("0")
        page.locator("#setup summary").first.click()
        row = self.open_case(page.locator(".case").first)
        shown = MARKUP + "␤⇠␛␀"
        for text in (row.locator("summary b"), row.locator(".body pre"), page.locator("#setup pre")):
            expect(text.first).to_have_text(shown)
        expect(page.locator("#injected, img")).to_have_count(0)
        self.assertFalse(set(HIDDEN) & set(page.locator("main").text_content()))
        page.locator("[data-field]").click()
        expect(page.locator(".case")).to_have_count(1)

    def test_a_huge_reply_is_clipped_around_its_error(self) -> None:
        page = self.open(self.odd)
        page.locator("#search").fill("全角abc")
        reply = self.open_case(page.locator(".case")).locator(".reply").first
        expect(reply.locator("mark.error")).to_have_text("12345")
        reply.scroll_into_view_if_needed()
        expect(reply.locator("mark.error")).to_be_in_viewport()
        expect(reply.locator(".gap")).to_have_text([re.compile(r"[\d,]+ characters left out")] * 2)

    def test_the_policy_allows_no_other_script_or_request(self) -> None:
        page = self.open(self.orders)
        blocked = page.evaluate("""() => new Promise((done) => {
          document.addEventListener("securitypolicyviolation", (event) => done(event.effectiveDirective));
          new Image().src = "beside.png";
        })""")
        self.assertEqual(blocked, "img-src")
        with self.assertRaisesRegex(Exception, "TrustedHTML"):
            page.evaluate("() => { document.body.innerHTML = '<b></b>'; }")
        page.close()
        self.events.clear()

    def test_it_fits_a_phone_and_is_legible_in_dark_and_light(self) -> None:
        backgrounds = set()
        for scheme in ("light", "dark"):
            for path in (self.orders, self.odd):
                page = self.open(path, viewport=PHONE, color_scheme=scheme)
                for row in page.locator(".case").all()[:20]:
                    self.open_case(row)
                page.locator("#setup summary").first.click()
                page.mouse.move(0, 0)
                self.assertEqual(page.evaluate("() => document.documentElement.scrollWidth"), PHONE["width"])
                self.assertGreaterEqual(page.evaluate(LOWEST_CONTRAST), 4.5)
                self.assertEqual(self.events, [])
                backgrounds.add(page.evaluate("() => getComputedStyle(document.body).backgroundColor"))
        self.assertEqual(len(backgrounds), 2)

    def test_long_names_are_letters_in_the_charts_with_a_legend(self) -> None:
        charts = self.open(self.odd, viewport=PHONE).locator("#errors")
        expect(charts.locator(".bars").first.locator(".side")).to_have_text(["A", "B", "C", "D"])
        expect(charts.locator(".legend .side").last).to_have_text("D: openai:a-long-name-of-32B resample")

    def test_the_figures_need_no_script(self) -> None:
        page = self.open(self.orders, java_script_enabled=False)
        expect(page.locator(".comparison h2")).to_contain_text(f"{self.counts['changes'][0]['fixed']} fixed")
        expect(page.locator("#cases .alarm")).to_be_visible()


if __name__ == "__main__":
    unittest.main()
