import io
import json
import random
import re
import statistics
from dataclasses import replace

import pytest
from PIL import Image
from playwright.sync_api import expect

from logicad_rules import LogicadError, loads
from logicad_rules.report import html
from logicad_rules.report.inspection import Inspection
from logicad_rules.report.spread import Spread
from tests.service import BAD, GOOD, KIT, MARKUP, board, browser, kit, page

__all__ = ["board", "browser", "kit", "page"]

BOTTLE = """
product bottle
part juice
part cap
allow foreign
rule capped "It has its cap": count(cap) = 1
rule filled "The juice reaches the neck": top_edge(juice) in 350 .. 430
"""


def inspected(rules, result, name="a"):
    return Inspection.of(rules, result, input=name, setup_sha256="5e7" * 21)


@pytest.mark.slow
def test_photos_show_their_yield_rules_spreads_and_overlays(cli, page, board, tmp_path):
    folders = (board.parent / "pictures", *sorted(board.parent.glob("good/*"))[:10])
    run = cli("check", *folders, "--rules", board, "--report", tmp_path / "report.html")
    assert run.code == 3 and "ANOMALOUS" in run.out
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("#yield b")).to_have_text(["70.6 %", "12", "4", "1", "0"])
    expect(page.locator("#rules tr").first).to_contain_text("undamaged")
    expect(page.locator("#rules tr", has_text=re.compile("_in_(each_corner|place|order)"))).to_have_count(3)
    chart = page.locator(".charts .card", has_text="center_x(label) - center_x(board) in -2 .. 2")
    expect(chart).to_contain_text("1 out")
    expect(chart.locator(".missed")).to_have_count(1)
    expect(page.locator("article:visible img")).to_have_count(5)
    page.screenshot(path=tmp_path / "report.png", full_page=True)
    page.get_by_role("button", name="screw_in_each_corner").click()
    expect(page.locator("article:visible")).to_contain_text("count_in(screw, corner_2_2) is 0, must be 1")
    page.locator("article:visible img").click()
    assert page.locator("#zoom img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 800


@pytest.mark.slow
def test_ten_thousand_photos_stay_small_and_can_be_searched(page, tmp_path, monkeypatch):
    monkeypatch.setattr(html, "MOST_PICTURES", 20)
    rules, dice, overlay = loads(BOTTLE), random.Random(1), io.BytesIO()
    Image.new("RGB", (80, 60), "grey").save(overlay, "JPEG")
    report, rejected = html.HtmlReport(rules, tmp_path / "report.html"), []
    for number in range(10_000):
        level = 390 if number == 9999 else round(dice.gauss(405, 30), 1)
        result = rules.check(f"count(cap, {int(number < 9999)}); count(juice, 1); top_edge(juice, {level})")
        report.take(replace(inspected(rules, result, f"{number:05}.png"), jpeg=overlay.getvalue()))
        rejected += [number] * (not 350 <= level <= 430 or number == 9999)
    report.save()
    assert (tmp_path / "report.html").stat().st_size < 2_000_000

    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".yield b")).to_have_text(f"{100 - len(rejected) / 100:.1f} %")
    expect(page.locator("#rules td.number")).to_have_text(
        [f"{len(rejected) - 1:,}", re.compile("%"), "1", "0.01 %"]
    )
    expect(page.locator("article:visible")).to_have_count(50)
    page.screenshot(path=tmp_path / "report.png")
    page.get_by_role("button", name="Next").click()
    expect(page.locator("article:visible h3").first).to_contain_text(f"{rejected[50]:05}.png")
    page.get_by_label("Find by name").fill("09999")
    expect(page.locator("article:visible")).to_contain_text("It has its cap")
    expect(page.locator("article:visible img")).to_have_count(1)
    expect(page.locator("article img")).to_have_count(21)


@pytest.mark.slow
def test_all_rejects_print_whole_pictures_show_and_a_click_on_a_rule_clears_the_search(page, tmp_path):
    rules, overlay = loads(BOTTLE), io.BytesIO()
    Image.new("RGB", (100, 900), "grey").save(overlay, "JPEG")
    report = html.HtmlReport(rules, tmp_path / "report.html")
    for number in range(70):
        result = rules.check(f"count(cap, {int(number > 9)}); count(juice, 1); top_edge(juice, 500)")
        report.take(replace(inspected(rules, result, f"photo-{number}"), jpeg=overlay.getvalue()))
    report.save()
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("article:visible")).to_have_count(50)
    expect(page.locator("article img").first).to_have_css("object-fit", "contain")
    page.emulate_media(media="print")
    expect(page.locator("article:visible")).to_have_count(70)
    page.emulate_media(media="screen")
    page.get_by_label("Find by name").fill("photo-69")
    page.get_by_role("button", name="capped").click()
    expect(page.locator("article:visible")).to_have_count(10)
    page.emulate_media(media="print")
    expect(page.locator("#printed")).to_have_text("Only the 10 of 70 that match: capped")


def test_charts_of_plain_predicates_come_nearest_first_with_their_cpk(tmp_path):
    rules = loads(
        "predicate weight(real) functional\npredicate heat(real) functional\n"
        "rule heavy: weight in 0 .. 100\nrule cool: heat <= 16"
    )
    report = html.HtmlReport(rules, tmp_path / "report.html")
    for value in (8, 10, 12):
        report.take(inspected(rules, rules.check(f"weight({value}); heat({value})")))
    report.save()
    charts = re.findall(
        r"<h3>(\w+) .*?Cpk ([\d.]+)", (tmp_path / "report.html").read_text("utf-8"), re.DOTALL
    )
    assert charts == [("heat", "1.00"), ("weight", "1.67")]


def test_a_mean_outside_its_limits_has_a_negative_cpk():
    spread = Spread("rule", "term", "in 1 .. 5", 1, 5)
    for place, value in enumerate((7, 8, 9)):
        spread.add(value, False, place)
    assert spread.cpk == -1


def test_the_trend_of_a_long_batch_shows_its_drift_and_its_one_reject():
    spread = Spread("rule", "term", "in 0 .. 10", 0, 10)
    for place in range(10_000):
        spread.add(11 if place == 2500 else place / 1000, place != 2500, place)
    points = spread.trend(10_000).points
    assert 48 <= len(points) <= 96
    assert [each.mean for each in points] == sorted((each.mean for each in points), reverse=True)
    assert [each.place for each in points if each.missed] == [pytest.approx(0.25, abs=0.02)]


@pytest.mark.slow
def test_names_rule_texts_and_replies_stay_text(cli, page, kit, tmp_path):
    rules = kit.with_name(f"{MARKUP}.logic")
    rules.write_text(KIT.replace("product kit", "").replace("There are two nuts", f"</title>{MARKUP}"))
    scenes = [{"id": f'"{MARKUP}\x1b\ud800', "facts": BAD}, {"id": "reply", "facts": f"</script>{MARKUP}"}]
    (tmp_path / "scenes.jsonl").write_text("\n".join(map(json.dumps, scenes)))
    cli("check", tmp_path / "scenes.jsonl", "--rules", rules, "--report", tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    for place in ("h1", "#rules", "article:first-of-type h3", "article:last-of-type h4"):
        expect(page.locator(place)).to_contain_text("<img src=x")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)


@pytest.mark.slow
def test_a_resumed_batch_gives_the_report_of_a_whole_one(cli, board, tmp_path):
    report, output = tmp_path / "report.html", tmp_path / "out.csv"

    def written():
        cli(
            "check", board.parent / "pictures", "--rules", board, "--report", report, "-o", output, "--resume"
        )
        # An overlay shows the time of its check too.
        return re.sub(r"\d{4}-\d\d-\d\d \d\d:\d\d(:\d\d)?|base64,[\w+/=]+", "", report.read_text())

    whole = written()
    output.write_bytes(b"".join(output.read_bytes().splitlines(keepends=True)[:-2]))
    assert written() == whole and whole.count("image/webp") == 5


def test_only_a_report_is_replaced_and_that_is_settled_before_the_batch(cli, kit, tmp_path):
    (tmp_path / "a.facts").write_text(GOOD)
    arguments = ("check", tmp_path / "a.facts", "--rules", kit, "--report")
    assert (
        cli(*arguments, tmp_path / "report.html").code == cli(*arguments, tmp_path / "report.html").code == 0
    )
    for path in (kit, tmp_path / "none/report.html", tmp_path):
        assert cli(*arguments, path)[:2] == (2, "")
    assert kit.read_text() == KIT


def test_a_file_that_appears_during_the_batch_is_not_replaced(tmp_path):
    rules, path = loads(KIT), tmp_path / "report.html"
    report = html.HtmlReport(rules, path)
    report.take(inspected(rules, rules.check(GOOD)))
    path.write_text("mine")
    with pytest.raises(LogicadError, match="is not a report"):
        report.save()
    assert path.read_text() == "mine"


@pytest.mark.slow
def test_each_rule_is_followed_by_its_own_reasons(page, tmp_path):
    rules = loads(BOTTLE)
    report = html.HtmlReport(rules, tmp_path / "report.html")
    for level in (4000, 12000):
        result = rules.check(f"count(cap, 0); count(juice, 1); top_edge(juice, {level})")
        report.take(inspected(rules, result))
    report.save()
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("article").first.locator("b, dd")).to_have_text(
        [
            *("capped", "count(cap, 0)", "count(cap) is 0, must be 1"),
            *("filled", "top_edge(juice, 4000)", "top_edge(juice) is 4000, must be in 350 .. 430"),
        ]
    )
    expect(page.locator("#measures")).to_contain_text("4000 to 12000 · mean 8000 · σ 5657")


@pytest.mark.parametrize("values", [[1, 1, 1], [0, 7], [0.5, 1e300, -1e300], [n / 7 for n in range(20_000)]])
def test_a_spread_keeps_every_value_on_its_chart(values):
    spread = Spread("rule", "term", "in 1 .. 5", 1, 5)
    for place, value in enumerate(values):
        spread.add(value, 1 <= value <= 5, place)
    bars = spread.chart().bars
    assert sum(int(bar.title.split()[0].replace(",", "")) for bar in bars) == len(values)
    assert all(0 <= bar.left <= 1 - bar.width for bar in bars)
    if max(values) < 1e100:
        assert (spread.mean, spread.deviation) == pytest.approx(
            (statistics.mean(values), statistics.stdev(values))
        )
