"""Nothing passes unless the files on disk are the ones in force."""

import os
import sys

import pytest

from logicad_rules import Inspector
from logicad_rules.inspection.inputs import Input
from logicad_rules.line.folder import Folder
from logicad_rules.line.products import NotReady, Product
from logicad_rules.saving import save
from tests.service import BAD, GOOD, KIT

LAST = "rule few:\n    has(nut) < 9\n    and has(bolt) < 30\n"


def product_of(file, make_inspector=Inspector):
    return Product(file, Folder(file.parent), make_inspector)


def verdict(product, facts=GOOD):
    return product.inspect(Input("a", facts))[0].verdict


@pytest.mark.parametrize("changed", ["kit.logic", "a.png", "a.json"])
def test_nothing_passes_from_the_moment_that_a_file_changes(kit, changed):
    kit.write_text(f'reference "a.png" from "a.json"\n{KIT}')
    product = product_of(kit)
    assert verdict(product) == "normal"
    with kit.with_name(changed).open("a") as file:
        file.write("\n")
    assert (verdict(product), verdict(product, BAD)) == ("unknown", "anomalous")
    product.reload()
    assert verdict(product) == "normal"


def test_a_change_during_a_check_holds_its_pass_back(kit):
    class Slow(Inspector):
        def inspect(self, item, **options):
            kit.write_text(KIT.replace("= 2", "= 22"))
            return super().inspect(item, **options)

    assert verdict(product_of(kit, Slow)) == "unknown"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells of a file that is open for writing")
def test_a_stalled_copy_is_not_loaded_even_at_the_start(kit):
    running = product_of(kit)
    with kit.open("w") as copy:
        print(KIT, file=copy, flush=True)
        started = product_of(kit)
        running.reload()
        assert "`kit.logic` is still being written" in running.inspect(Input("a", GOOD))[0].reason
        with pytest.raises(NotReady, match="still being written"):
            verdict(started)
        copy.write("predicate sealed default false\nrule shut: sealed")
    for product in (running, started):
        product.reload()
        assert verdict(product) == "anomalous"


@pytest.mark.parametrize("arrived", ["", LAST.partition("    and")[0], LAST[:-2]])
@pytest.mark.parametrize("name", ["kit.logic", "shared.inc"])
def test_a_copy_that_broke_off_passes_nothing(kit, name, arrived):
    start = {"kit.logic": f'{KIT}include "shared.inc"\n', "shared.inc": "rule some: has(nut) > 0\n"}
    for each, text in start.items():
        kit.with_name(each).write_text(text + LAST * (each == name))
    product = product_of(kit)
    kit.with_name(name).write_text(f"# a new version\n{start[name]}{arrived}")
    product.reload()
    assert (product.state.condition, verdict(product)) == ("stale", "unknown")
    assert f"`{name}` ends before the end of `rule few`" in product.state.problem


def test_a_last_rule_is_removed_by_saving_twice_or_by_a_rename_into_place(kit):
    def save_twice(path, content):
        for number in (1, 2):
            path.write_bytes(content)
            os.utime(path, (number, number))
            product.reload()

    for remove in (save_twice, save):
        kit.write_text(KIT + LAST)
        product = product_of(kit)
        remove(kit, KIT.encode())
        product.reload()
        assert verdict(product) == "normal" and "few" not in product.inspector.rules.theory.rules


@pytest.mark.parametrize(
    "text", [KIT + LAST.replace("30", "3"), KIT.replace("rule one_bolt", "#") + LAST, f"{KIT}{LAST}good:"]
)
def test_an_ordinary_edit_comes_into_force_at_once(kit, text):
    kit.write_text(KIT + LAST)
    product = product_of(kit)
    kit.write_text(text)
    product.reload()
    assert verdict(product) == "normal"


def test_a_version_set_aside_in_a_conflict_is_no_product(kit):
    kit.with_name("kit.mine (1).logic").write_text(KIT)
    assert Folder(kit.parent).rule_files() == [kit]
