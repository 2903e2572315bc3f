"""Times the HTML report of 5,000 cases beside a baseline, in Chromium. Needs playwright, and chromium on PATH.

python tests/bench/report.py target/release/reask
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "browser"))
import scene  # noqa: E402

CASES, TIMES = 5000, 5
FILLER = "\nThank you for your help with the last order, which came on time and in good condition."
PAINTED = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def cases(filler_lines: int) -> list[scene.Case]:
    orders = scene.orders()
    made = []
    for number in range(CASES):
        order = orders[number % len(orders)]
        made.append({**order, "id": f"o{number}", "input": f"{order['input']} #{number}{FILLER * filler_lines}"})
    return made


def measure(name: str, report: Path) -> None:
    """From asking for the file to the frame that has the cases, and from a first search to its frame.

    On a busy machine, the processor time of the page's process says more than the clock.
    """
    openings, processor_times, searches = [], [], []
    with scene.chromium() as browser:
        for _ in range(TIMES):
            page = browser.new_page()
            tools = page.context.new_cdp_session(page)
            tools.send("Performance.enable")
            started = time.perf_counter()
            page.goto(report.as_uri())
            page.evaluate(PAINTED)
            openings.append(time.perf_counter() - started)
            metrics = tools.send("Performance.getMetrics")["metrics"]
            processor_times.append(next(one["value"] for one in metrics if one["name"] == "ProcessTime"))
            if f"of {CASES:,} cases" not in page.inner_text("#count"):
                sys.exit("the cases were not drawn")
            started = time.perf_counter()
            page.fill("#search", "kemi jackets")
            page.evaluate(PAINTED)
            searches.append(time.perf_counter() - started)
            page.close()
    medians = " | ".join(f"{statistics.median(times):.2f} s" for times in (openings, processor_times, searches))
    print(f"| {name} | {report.stat().st_size / 1e6:.0f} MB | {medians} | {os.getloadavg()[0]:.1f} |")


print("| Inputs | File | Opens in | Processor time | First search | Load |\n" + "| --- " * 6 + "|")
for name, filler_lines in (("One line", 0), ("2 KB", 23)):
    with tempfile.TemporaryDirectory() as folder:
        measure(name, scene.orders_report(Path(sys.argv[1]), Path(folder), cases(filler_lines)))
