import pickle
from pathlib import Path

import numpy as np
import pytest

from sim3d_actor.errors import LocatedError, RowError, Sim3dError, located
from sim3d_actor.validation.choices import choice, choice_index
from sim3d_actor.validation.flags import flag, flags
from sim3d_actor.validation.numbers import check_numbers, frozen_numbers, numbers, positive_number
from sim3d_actor.validation.paths import as_path, read_bytes


@pytest.mark.parametrize("shape", [(3,), (5, 3)])
def test_one_row_or_a_row_each_passes_without_a_copy(shape):
    value = np.ones(shape)
    assert check_numbers("force", value, (3,), count=5) is value


@pytest.mark.parametrize(("bad", "shown"), [(np.nan, "NaN"), (np.inf, "inf"), (-2, "-2")])
def test_the_first_bad_row_is_known_by_its_index(bad, shown):
    value = np.ones((5, 3))
    value[3:, 1] = bad
    with pytest.raises(
        RowError, match=rf"^scale must be 3 numbers in \[0, 9\], not \[1.0, {shown}"
    ) as caught:
        check_numbers("scale", value, (3,), 0, 9, count=5)
    assert caught.value.index == 3


@pytest.mark.parametrize(
    "value", [[1, 2], np.ones((4, 3)), [[1], [2, 3]], [True] * 3, None, 10**5000], ids=type
)
def test_a_wrong_shape_or_type_is_refused(value):
    with pytest.raises(Sim3dError, match=r"^force must be 3 numbers"):
        check_numbers("force", value, (3,), count=5)


@pytest.mark.parametrize("value", ["hush", b"hush", ["hush", 1, 2], np.array(["hush"]), {"hush": 1}])
def test_text_is_never_quoted(value):
    for check in (lambda: check_numbers("force", value, (3,)), lambda: flag("physics", value, words=True)):
        with pytest.raises(Sim3dError) as caught:
            check()
        assert "hush" not in str(caught.value)


def test_a_fraction_is_no_whole_number():
    with pytest.raises(RowError, match=r"whole number .*not 2\.5") as caught:
        check_numbers("label", [1.0, 2.5], (), count=2, whole=True)
    assert caught.value.index == 1


def test_numbers_that_are_kept_cannot_be_changed_from_outside():
    given = np.ones(3)
    kept = [numbers("speed", given), frozen_numbers("size", given, (3,))]
    given[0] = 7
    assert [(array[0], array.flags.writeable) for array in kept] == [(1, False)] * 2


@pytest.mark.parametrize("value", [0, -1, np.inf, np.nan, "1", [1]])
def test_a_positive_number_is_one_finite_number_above_zero(value):
    with pytest.raises(Sim3dError, match="rate must be a number above 0"):
        positive_number("rate", value)


@pytest.mark.parametrize(("value", "meant"), [(True, True), (0, False), (np.True_, True), (1.0, True)])
def test_a_flag_is_a_boolean_or_0_or_1(value, meant):
    assert flag("hidden", value) is meant


def test_words_are_flags_only_where_they_are_allowed():
    assert flags("hidden", ["Yes", "no", "ON", "off"], 4, words=True).tolist() == [True, False] * 2
    with pytest.raises(Sim3dError, match="hidden must be true or false, not text"):
        flag("hidden", "yes")


@pytest.mark.parametrize("value", ["maybe", "", 2, 0.5, None, [True]])
def test_anything_else_is_no_flag(value):
    with pytest.raises(RowError, match="hidden must be true or false") as caught:
        flags("hidden", [True, value], 2, words=True)
    assert caught.value.index == 1


def test_a_choice_may_be_spelt_in_any_case_and_without_separators():
    assert choice("type", "DoubleSolid", ["solid", "double_solid"]) == "double_solid"
    assert choice_index("system", "sae", ("ROS", "SAE")) == 1
    with pytest.raises(Sim3dError, match="unknown type 'soild'; did you mean 'solid'"):
        choice("type", "soild", ["solid", "dashed"])


def test_a_path_is_text_or_a_path():
    assert as_path("~/a") == Path.home() / "a"
    with pytest.raises(Sim3dError, match="named by its path, not by a int"):
        as_path(3)


@pytest.mark.parametrize(("name", "cause"), [("gone", "no such file"), (".", "not a file"), ("big", "limit")])
def test_a_file_that_cannot_be_read_is_the_source_of_the_error(tmp_path, name, cause):
    (tmp_path / "big").write_text("12345")
    with pytest.raises(LocatedError, match=cause) as caught:
        read_bytes(tmp_path / name, limit=4)
    assert caught.value.source == str(tmp_path / name)


def test_an_error_gets_one_place_in_each_file_whatever_its_text():
    with pytest.raises(LocatedError) as caught, located("a", 1), located("b", 2), located("b", 3):
        raise Sim3dError("b: wrong")
    assert str(caught.value) == "a:1: b:3: b: wrong"


@pytest.mark.parametrize("error", [LocatedError("wrong", "a", 1), RowError(2, "wrong")])
def test_errors_can_pass_between_processes(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (str(copy), vars(copy)) == (str(error), vars(error))
