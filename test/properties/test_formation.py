"""What holds for the passes on every valid program."""

import pytest
from fuzzing.cases import OPTION_SETS, Case
from fuzzing.runners import installed_reference, run_ours
from fuzzing.verdicts import judge
from generator import generate
from generator.strategy import programs
from hypothesis import given, note
from hypothesis import strategies as st


@pytest.mark.parametrize("policy", OPTION_SETS)
def test_output_is_sound_and_obeys_the_laws(policy, flavour, seeded):
    """The laws: tag and then wrap is the whole pass, and a second run changes no grouping."""

    @seeded(50)
    @given(programs(flavour), st.sampled_from(OPTION_SETS[policy]), st.booleans())
    def check(program, options, clone):
        note(program.text)
        [outcome] = run_ours([Case(program.text, policy, options, clone)])
        assert outcome.problems == (), outcome.detail

    check()


@pytest.mark.iree("3.1", "3.14")
@pytest.mark.parametrize("clone", [False, True], ids=["form", "form+clone"])
def test_groups_are_the_references_wherever_that_is_sound(clone):
    policy, flavour = installed_reference()
    options = OPTION_SETS[policy]
    cases = [
        Case(generate(seed, flavour).text, policy, options[seed % len(options)], clone)
        for seed in range(100)
    ]
    judgements = judge(cases, lambda batch: run_ours(batch, laws=False))
    assert sum(not judgement.reference.problems for judgement in judgements) > 85
    for seed, judgement in enumerate(judgements):
        assert not judgement.fails("same-groups"), f"seed {seed}: {judgement.explanation()}"
