from logicad_rules import loads


def test_an_explanation_names_no_measure_that_is_beside_its_rule():
    rules = loads("""
        part juice
        rule upright: angle(juice) in 85 .. 95
        rule level: count(juice) = 1 -> top_edge(juice) in 350 .. 410
    """)
    result = rules.check("count(juice, 1); angle(juice, 90); top_edge(juice, 630); count(foreign, 0)")
    assert [each.facts for each in result.violations] == [("count(juice, 1)", "top_edge(juice, 630)")]
