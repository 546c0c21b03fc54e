import pytest

from chesseval.report.pages.scale import describe_scale
from chesseval.study.study import Study


@pytest.mark.parametrize(
    ("choose", "sentence"),
    [
        (lambda _: [], None),
        (lambda every: every, None),
        (lambda _: ["logistic", "material"], "Only these are run: logistic, material."),
        (lambda every: [name for name in every if name != "material"], "not run:</b> material."),
    ],
)
def test_a_page_says_what_its_run_leaves_out(tmp_path, tiny, change, choose, sentence):
    tiny(tmp_path)
    change(tmp_path, {"profiles.tiny.only": []})
    every = Study(root=tmp_path).params.selected("tiny")
    change(tmp_path, {"profiles.tiny.only": choose(every)})
    text = describe_scale(Study(root=tmp_path))
    assert sentence in text if sentence else " run:" not in text


@pytest.mark.parametrize(
    ("chapter", "names"), [(None, "conv_3d, material"), (2, "material"), (3, None), (4, "conv_3d")]
)
def test_a_chapter_names_only_what_it_lacks_itself(tmp_path, tiny, change, chapter, names):
    tiny(tmp_path)
    change(tmp_path, {"profiles.tiny.only": []})
    every = Study(root=tmp_path).params.selected("tiny")
    change(tmp_path, {"profiles.tiny.only": [n for n in every if n not in ("conv_3d", "material")]})
    text = describe_scale(Study(root=tmp_path, name=chapter and f"chapter{chapter}"))
    assert f"not run:</b> {names}." in text if names else " run:" not in text


@pytest.mark.parametrize(
    ("fewer", "sentence"),
    [
        (0, "has 2 seeds. "),
        (1, "has 2 seeds, but these have one: tcec. "),
        (2, "has one seed, but these have 2: baseline. "),
        (3, "has one seed. "),
    ],
)
def test_seeds_are_told_by_the_shorter_list(tmp_path, tiny, change, fewer, sentence):
    tiny(tmp_path)
    names = ["tcec", "logistic", "baseline"]
    settings = {"only": names, "seeds": 2, "one_seed": names[:fewer]}
    change(tmp_path, {f"profiles.tiny.{key}": value for key, value in settings.items()})
    assert f"Each variant {sentence}" in describe_scale(Study(root=tmp_path))
