"""Opens each kind of report in headless Chromium, and reads the figures back against the folder's tables.

Usage: report_test.py BIN_FOLDER [unittest's arguments]
"""

import csv
import json
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any, Callable
from xml.etree import ElementTree

from browser import Browser

BIN = Path(sys.argv[1]).resolve()
FOLDER = Path(tempfile.mkdtemp())
SITES = 210  # More than one page of the logo.
TAXA = ["</div><img/src=x/onerror=console.error(1)>", '=A1&amp;"é', "__proto__", "007", "<!--<script>"]
TRAIT = "<b>mass</b>&lt;"
RUN = "<i>a&amp;b.h5"
SHORT = ["--chains", "2", "--warmup", "4", "--draws", "20", "--seed", "1"]
DATA = ["sim/alignment.fasta", "tree.nwk"]


def call(program: str, *arguments: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([str(BIN / program), *arguments, "--threads", "1", "--quiet"], cwd=FOLDER, encoding="utf-8",
                          capture_output=True)


def succeed(program: str, *arguments: str) -> None:
    ended = call(program, *arguments)
    assert ended.returncode == 0, ended.stderr


def rows_of(name: str) -> list[dict[str, str]]:
    with open(FOLDER / name, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def column(name: str, heading: str) -> list[float]:
    return [float(row[heading]) for row in rows_of(name)]


def setUpModule() -> None:
    unittest.addModuleCleanup(shutil.rmtree, FOLDER)
    tree = "((('{}':0.6,'{}':0.6):0.6,'{}':1.2):0.3,('{}':0.9,'{}':0.9):0.6);".format(*TAXA)
    (FOLDER / "tree.nwk").write_text(tree, encoding="utf-8")
    with open(FOLDER / "traits.tsv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t").writerows([("TaxonName", TRAIT), *zip(TAXA, [1.5, 2, 4, 3, 7])])
    values = [f"--set={value}" for value in ("kappa=2", "p0=0.7", "p1=0.15", "omega0=0.05", "omega2=12")]
    succeed("codonbayes", "simulate", "tree.nwk", "-o", "sim", f"--sites={SITES}", "--model=m2a", "--seed=1", *values)
    succeed("codonbayes", "run", *DATA, "-o", RUN, *SHORT)
    succeed("codonbayes", "run", *DATA, "-o", "omega.h5", "--model=site-omega", *SHORT)


class Pages(unittest.TestCase):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser(FOLDER / "profile")
        cls.addClassCleanup(cls.browser.close)

    def open(self, folder: str, *sections: str) -> None:
        self.page = FOLDER / folder / "report.html"
        self.browser.open(self.page)
        self.assertEqual(self.texts("h2"), ["Verdict", *sections, "Methods"])
        self.expect_sound()

    def expect_sound(self) -> None:
        self.assertEqual(self.each("img, b, i, main script", "one.outerHTML"), [], "a name became markup")
        self.assertNotRegex(self.each("main", "one.innerHTML")[0], "NaN|undefined")
        self.assertEqual(self.browser.errors, [])
        self.assertEqual([url for url in self.browser.requests if not url.startswith(("blob:", "data:"))],
                         [self.page.resolve().as_uri()])

    def tearDown(self) -> None:
        """Every choice of every menu draws, and every folded table opens."""
        self.each("select", "[...one.options].map((option) => (option.selected = true, "
                            "one.dispatchEvent(new Event('change'))))")
        self.each(".folded", "one.dispatchEvent(new Event('toggle'))")
        self.expect_sound()

    def each(self, selector: str, expression: str) -> Any:
        return self.browser.evaluate(
            f"Promise.all([...document.querySelectorAll({json.dumps(selector)})].map(async (one) => {expression}))")

    def texts(self, selector: str) -> Any:
        return self.each(selector, "one.textContent")

    def axis(self, ticks: str, coordinate: str) -> Callable[[float], float]:
        """From a place to a value, as a reader would tell from the first and last ticks of a linear axis."""
        marks = self.each(ticks, f"[one.transform.baseVal[0].matrix.{coordinate} - 0.5, one.textContent]")
        (start, low), (end, high) = ((place, float(text.replace("−", "-"))) for place, text in (marks[0], marks[-1]))
        return lambda place: float(low + (place - start) / (end - start) * (high - low))

    def track(self, name: str, marks: str, end: str) -> list[float]:
        """The values at which a track's marks start (`M`) or end (`L`), from left to right."""
        value = self.axis(f"[data-column={name}] .tick", "f")
        paths = "".join(self.each(f"[data-column={name}] .{marks}", "one.getAttribute('d')"))
        points = sorted((float(x), float(y)) for x, y in re.findall(end + r"([\d.]+),([\d.]+)", paths))
        return [value(y) for _, y in points]

    def expect_near(self, found: list[float], expected: list[float], tolerance: float = 1e-3) -> None:
        self.assertEqual(len(found), len(expected))
        self.assertLess(max(abs(a - b) for a, b in zip(found, expected)), tolerance)

    def mouse(self, selector: str, *steps: tuple[str, float]) -> None:
        """Each step is an event, at a share of the element's width."""
        box = self.each(selector, "(one.scrollIntoView({block: 'center'}), one.getBoundingClientRect().toJSON())")[0]
        for kind, share in steps:
            self.browser.call("Input.dispatchMouseEvent", type=kind, x=box["x"] + share * box["width"],
                              y=box["y"] + box["height"] / 2, button="left" if len(steps) > 1 else "none")

    def saved(self, figure: str, kind: str) -> bytes:
        """What a button hands to the browser to download."""
        return bytes(self.browser.evaluate(f"""new Promise((resolve) => {{
            download = async (blob) => resolve([...new Uint8Array(await blob.arrayBuffer())]);
            [...document.querySelectorAll('#{figure} button')].find((one) => one.textContent === 'Save {kind}').click();
        }})"""))

    def test_profiles(self) -> None:
        succeed("codonbayes-summarize", RUN, "-o", "mutsel")
        self.open("mutsel", "Main estimates", "Along the gene", "Amino-acid preferences", "Fitness effects", "Tree",
                  "Mutation", "Predictive checks", "Chains")
        self.assertEqual(self.texts("h1"), [RUN])
        self.assertRegex(self.texts(".verdict.bad")[0], "have not converged.*codonbayes resume")
        self.assertRegex(self.texts("#methods-text")[0], r"mutsel .*Halpern.*2 Markov chains of 20 .*\(seed 1\)")
        for marks, end, part in (("means", "M", ""), ("bars", "M", "_q2.5"), ("bars", "L", "_q97.5")):
            self.expect_near(self.track("omega0", marks, end), column("mutsel/sites.tsv", f"omega0{part}"))

        letter, share = self.each("[data-site='7'] path", """[
            Object.keys(LETTERS).find((letter) => LETTERS[letter] === one.getAttribute('d')),
            100 * one.transform.baseVal[1].matrix.d / LOGO.height]""")[-1]
        profile = {name: float(cell) for name, cell in rows_of("mutsel/profiles.tsv")[6].items() if name != "site"}
        self.assertEqual(profile[letter], max(profile.values()))
        self.assertAlmostEqual(share, profile[letter], delta=1e-3)

        draws = rows_of("mutsel/trace.log")
        gc = sum(float(draw[f"nucleotide_frequencies[{base}]"]) for draw in draws for base in "CG") / len(draws)
        thirds = "".join(line[2::3] for line in (FOLDER / DATA[0]).read_text(encoding="utf-8").split()[1::2])
        self.assertRegex(self.texts("#mutation p")[0],
                         f"lead to {gc:.1%} GC.* {(thirds.count('G') + thirds.count('C')) / len(thirds):.1%} at third")
        rate = sum(map(rate_of_a_to_g, draws)) / len(draws)
        self.assertEqual(self.texts("#mutation-figure rect + text")[2], f"{rate:.2f}")

        name = self.texts("#chains-figure tspan")[0]
        heights = [float(y) for y in re.findall(r",([\d.]+)", self.each(
            "#chains-figure path[opacity]", "one.getAttribute('d')")[1])]
        value = self.axis("#chains-figure svg > g:first-of-type .tick", "f")
        self.expect_near([value(y) for y in heights], [float(draw[name]) for draw in draws if draw["chain"] == "2"])

        self.mouse("#sites-figure .overlay", ("mouseMoved", 0.5))
        site = int(self.texts("#tooltip div")[0].removeprefix("Site "))
        self.assertAlmostEqual(site, SITES / 2, delta=2)
        self.assertAlmostEqual(float(self.texts("#tooltip div")[1].split()[1]),
                               column("mutsel/sites.tsv", "omega0")[site - 1], delta=1e-3)
        self.mouse("#sites-figure .overlay", ("mousePressed", 0.5), ("mouseMoved", 0.6), ("mouseReleased", 0.6))
        first, last = self.each("#sites-figure input", "+one.value")
        self.expect_near([first, last], [0.5 * SITES, 0.6 * SITES], tolerance=3)
        self.expect_near(self.track("omega0", "means", "M"), column("mutsel/sites.tsv", "omega0")[first - 1:last])
        self.assertEqual(self.each("[data-site]", "+one.dataset.site")[0], first)

    def test_dated_tree_and_saved_figures(self) -> None:
        succeed("codonbayes", "run", *DATA, "-o", "dated.h5", "--model=node-omega", "--traits=traits.tsv", *SHORT)
        succeed("codonbayes-summarize", "dated.h5", "-o", "dated")
        self.open("dated", "Main estimates", "Tree", "Correlations", "Mutation", "Predictive checks", "Chains")
        age = self.axis("#tree-figure svg > g:first-of-type .tick", "e")
        branches = self.each(".branch path:not(.interactive)", "[one.getAttribute('d'), one.getAttribute('stroke')]")
        self.expect_near([age(float(path.split("H")[1])) for path, _ in branches], column("dated/nodes.tsv", "age")[1:])
        by_omega = sorted(zip(column("dated/branches.tsv", "branch_omega"), (colour for _, colour in branches)))
        self.assertEqual([by_omega[0][1], by_omega[-1][1]], self.browser.evaluate("[ramp(0), ramp(1)]"))
        correlation = self.axis("#correlations-figure svg > g:first-of-type .tick", "e")
        self.expect_near([correlation(x) for x in self.each("#correlations-figure circle", "one.cx.baseVal.value")[:3]],
                         column("dated/correlations.tsv", "correlation"))

        for figure, names in (("tree-figure", TAXA), ("correlations-figure", [f"log ω and {TRAIT}"])):
            drawing = ElementTree.fromstring(self.saved(figure, "SVG"))
            self.assertLessEqual(set(names), {part.text for part in drawing.iter("{http://www.w3.org/2000/svg}text")})
        picture = self.saved("correlations-figure", "PNG")
        self.assertEqual((picture[1:4], int.from_bytes(picture[16:20], "big")), (b"PNG", 2820))

    def test_site_probabilities(self) -> None:
        succeed("codonbayes-summarize", "omega.h5", "-o", "omega", "--fdr=0.2")
        self.open("omega", "Main estimates", "Along the gene", "Tree", "Mutation", "Predictive checks", "Chains")
        self.expect_near(self.track("p_positive", "bars", "L"), column("omega/sites.tsv", "p_positive"))
        self.expect_called("omega/positive_sites.tsv")

    def expect_called(self, name: str) -> None:
        called = column(name, "site")
        self.assertGreater(len(called), 1)
        self.assertEqual(self.each("[data-column=p_positive] .bars", "one.getAttribute('d').split('M').length - 1"),
                         [SITES - len(called), len(called)])
        for descending in (False, True):
            self.each("#called-table th:first-child button", "one.click()")
            self.assertEqual(self.each("#called-table td:first-child", "+one.textContent"),
                             sorted(called, reverse=descending)[:15])

    def test_comparison(self) -> None:
        succeed("codonbayes-summarize", RUN, "--versus", "omega.h5", "-o", "versus")
        self.open("versus", "Main estimates", "Along the gene", "Chains")
        self.assertEqual(self.texts("h1"), [f"{RUN} versus omega.h5"])
        self.expect_near(self.track("omega_A", "means", "M"), column("versus/sites.tsv", "omega_A"), tolerance=1e-2)

    def test_predictions(self) -> None:
        succeed("codonbayes-summarize", RUN, "-o", "predicted", "--substitutions", "--ancestors")
        self.open("predicted", "Main estimates", "Along the gene", "Amino-acid preferences", "Fitness effects", "Tree",
                  "Substitutions", "Mutation", "Predictive checks", "Chains")
        for kind in ("mutations", "substitutions"):
            value = self.axis(f"[data-column={kind}] > g:first-of-type .tick", "f")
            self.expect_near([value(y) / 100 for y in self.each(f"[data-column={kind}] .bar", "one.y.baseVal.value")],
                             column("predicted/dfe.tsv", kind))
        for row in rows_of("predicted/checks.tsv"):
            panel = f"[data-check={row['check']}]"
            [line] = self.each(f"{panel} .observed", "one.getAttribute('d')")
            self.assertAlmostEqual(self.axis(f"{panel} .tick", "e")(float(line[1:].split(",")[0])),
                                   float(row["observed"]), delta=1e-3 * float(row["observed"]))
            self.assertEqual(self.texts(f"{panel} > text")[0][0], "✓" if row["fits"] == "yes" else "✗")
        self.assertEqual(self.each("[data-table='ancestors.tsv'], [data-table='selection.tsv']", "one.tagName"), [])

    def test_checks_on_one_replicate(self) -> None:
        succeed("codonbayes", "run", *DATA, "-o", "one.h5", "--model=m0", "--chains=1", *SHORT[2:])
        succeed("codonbayes-summarize", "one.h5", "-o", "one", "--states=1")
        self.open("one", "Main estimates", "Tree", "Mutation", "Predictive checks", "Chains")
        self.assertEqual(self.texts("[data-check=diversity] > text")[0][0], "?")

    def test_ranking_and_mutation_under_m0(self) -> None:
        succeed("codonbayes", "run", *DATA, "-o", "long.h5", "--model=m0", *SHORT[:4], "--draws=40", "--seed=1")
        succeed("codonbayes", "run", *DATA, "-o", "<b>.h5", "--model=m2a", *SHORT[:4], "--draws=40", "--seed=1")
        succeed("codonbayes-summarize", "long.h5", "-o", "m0")
        self.open("m0", "Main estimates", "Tree", "Mutation", "Predictive checks", "Chains")
        kappas = column("m0/trace.log", "kappa")
        self.assertEqual(self.texts("#mutation-figure rect + text")[2], f"{sum(k / (k + 2) for k in kappas) / 80:.2f}")

        succeed("codonbayes-summarize", "long.h5", "<b>.h5", "--compare", "-o", "ranked")
        self.open("ranked", "Comparison", "Chains")
        self.assertIn("m0 is clearly worse", self.texts("#comparison p")[1])
        gap = self.axis("#comparison-figure .tick", "e")
        self.expect_near([gap(x) for x in self.each("#comparison-figure circle", "one.cx.baseVal.value")],
                         column("ranked/comparison.tsv", "elpd_diff"))
        value = self.axis("#site-comparison-figure svg > g:first-of-type .tick", "f")
        paths = "".join(self.each("#site-comparison-figure .points", "one.getAttribute('d')"))
        points = sorted((float(x), value(float(y))) for x, y in re.findall(r"M([\d.]+),([\d.]+)", paths))
        sites = rows_of("ranked/site_comparison.tsv")
        gaps = [float(row["m2a_elpd"]) - float(row["m0_elpd"]) for row in sites]
        self.expect_near([y for _, y in points], gaps, tolerance=1e-2)

        succeed("codonbayes-summarize", "long.h5", "--compare", "-o", "alone")
        self.open("alone", "Comparison", "Chains")

    def test_a_wide_table_is_printed_whole(self) -> None:
        succeed("codonbayes-summarize", "omega.h5", "-o", "printed")
        self.browser.open(page := FOLDER / "printed" / "report.html")
        self.page = page
        self.browser.evaluate("""dataTable(d3.select('main'), 'wide', new Table(
            d3.range(40).map((column) => `column_${column}`), [d3.range(40).map(String)]));
            dispatchEvent(new Event('beforeprint'))""")
        self.browser.call("Emulation.setEmulatedMedia", media="print")
        self.addCleanup(self.browser.call, "Emulation.setEmulatedMedia", media="")
        cells = self.each("#wide td", "[one.textContent, one.getBoundingClientRect().right]")
        self.assertEqual({int(text) for text, right in cells if 0 < right < 700}, set(range(40)))  # A4 holds 717.

    def test_fit(self) -> None:
        succeed("codonbayes", "fit", *DATA, "-o", "fit", "--model=m1a,m2a,fel")
        self.open("fit", "Models and tests", "Along the gene", "Tree")
        self.assertIn("m2a fits significantly better than m1a", self.texts(".verdict.good")[0])
        self.expect_near(self.track("p_positive", "bars", "L"), column("fit/m2a/sites.tsv", "p_positive"))
        self.expect_called("fit/m2a/positive_sites.tsv")

    def test_fits_of_nucleotides(self) -> None:
        succeed("codonbayes", "fit", *DATA, "-o", "auto", "--model=auto")
        self.open("auto", "Models and tests", "Along the gene", "Tree")
        best = rows_of("auto/ranking.tsv")[0]["model"]
        self.assertIn(f"By BIC the best model is {best},", self.texts(".verdict.good")[0])
        self.assertEqual(self.texts("#model-table td:first-child")[0], best)

        succeed("codonbayes", "fit", *DATA, "-o", "clock", "--model=hky85", "--gamma=4", "--clock=global")
        self.open("clock", "Models and tests", "Along the gene", "Tree")
        self.assertRegex(self.texts(".verdict.good")[0], "Under hky85, the global clock is (not )?rejected")
        self.assertEqual(len(self.texts("#age-table-0 td:first-child")), len(TAXA) - 1)
        self.expect_near(self.track("rate", "means", "M"), column("clock/hky85/sites.tsv", "rate"))

    def test_a_calibrated_clock(self) -> None:
        tree = "((('{}','{}') @1,'{}'),('{}','{}')) @100;".format(*TAXA)  # The true ratio is 2 to 5.
        (FOLDER / "ages.nwk").write_text(tree, encoding="utf-8")
        succeed("codonbayes", "fit", DATA[0], "ages.nwk", "-o", "ages", "--model=k80", "--clock=global")
        self.open("ages", "Models and tests", "Tree")
        self.assertIn("the calibrations' midpoints are rejected", self.texts(".verdict.good")[0])
        self.assertIn("Ages under k80-uncalibrated, in substitutions per site", self.texts("h3"))
        self.assertIn(f"{3 * SITES} nucleotides", self.texts("#methods-text")[0])

    def test_batch(self) -> None:
        genes = FOLDER / "genes"
        genes.mkdir()
        lines = (FOLDER / DATA[0]).read_text(encoding="utf-8").split()
        for name, start in (("<b>one&amp;", 0), ("=two", 60), ("<i>bad", 1)):
            text = "".join(f"{title}\n{letters[start:start + 60 + start % 3]}\n"
                           for title, letters in zip(lines[::2], lines[1::2]))
            (genes / f"{name}.fa").write_text(text, encoding="utf-8")
        for folder, options, heading in (("fits", ["--model=m0"], "m0_omega"), ("runs", SHORT, "omega0")):
            succeed("codonbayes", "batch", "genes", "tree.nwk", "-o", folder, *options)
            self.assertEqual(list((FOLDER / folder).rglob("*.html")), [FOLDER / folder / "report.html"])
            self.open(folder, "Genes")
            self.assertIn("1 gene with bad input", self.texts(".verdict.bad")[0])
            self.assertCountEqual(self.texts("#gene-table td:first-child"), ["<b>one&amp;", "=two", "<i>bad"])
            value = self.axis("#genes-figure svg > g:first-of-type .tick", "f")
            points = "".join(self.each("#genes-figure [stroke-linecap]", "one.getAttribute('d')"))
            expected = [float(row[heading]) for row in rows_of(f"{folder}/genes.tsv") if row["status"] == "done"]
            self.expect_near([value(float(y)) for y in re.findall(r"M[\d.]+,([\d.]+)", points)],
                             sorted(expected, reverse=True))


def rate_of_a_to_g(draw: dict[str, str]) -> float:
    frequency = {base: float(draw[f"nucleotide_frequencies[{base}]"]) for base in "ACGT"}
    flow = {pair: float(draw[f"exchangeabilities[{pair}]"]) * frequency[pair[0]] * frequency[pair[1]]
            for pair in ("AC", "AG", "AT", "CG", "CT", "GT")}
    return flow["AG"] / frequency["A"] / (2 * sum(flow.values()))


class Check(unittest.TestCase):
    def test_a_short_run_fails_and_nothing_is_written(self) -> None:
        before = sorted(FOLDER.iterdir())
        text, as_json = call("codonbayes-summarize", RUN, "--check"), call("codonbayes-summarize", RUN, "--json")
        self.assertEqual((text.returncode, as_json.returncode, sorted(FOLDER.iterdir())), (75, 75, before))
        verdict = json.loads(as_json.stdout)
        self.assertEqual((verdict["converged"], verdict["text"]), (False, text.stdout))
        self.assertEqual(verdict["site_profiles"]["count"], SITES)

        self.assertEqual(call("codonbayes-summarize", RUN, "--check", "-o", "checked").returncode, 75)
        failing = {one["quantity"]: one for one in verdict["failing"]}
        [row] = [row for row in rows_of("checked/parameters.tsv") if row["parameter"] == "tree_length"]
        self.assertAlmostEqual(failing["tree_length"]["r_hat"], float(row["r_hat"]), places=6)

    def test_a_converged_run_passes(self) -> None:
        succeed("codonbayes", "run", *DATA, "-o", "m0.h5", "--model=m0", "--seed=1", "--target-ess=50", "--chains=2")
        ended = call("codonbayes-summarize", "m0.h5", "--json")
        self.assertEqual((ended.returncode, json.loads(ended.stdout)["failing"]), (0, []))

    def test_bad_usage_is_refused(self) -> None:
        for arguments, cause in ((["--force"], "-o DIR"), (["--check", "--versus=omega.h5"], "one analysis")):
            ended = call("codonbayes-summarize", RUN, *arguments)
            self.assertEqual((ended.returncode, ended.stdout), (2, ""))
            self.assertIn(cause, ended.stderr)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
