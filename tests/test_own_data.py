"""Reading a learner's CSV: the same table however it was saved, or a message with the cure."""

import re
import warnings
from contextlib import suppress
from operator import methodcaller
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score

from coursekit import render
from coursekit.material import ROOT, tags
from lessonlib import own_data

FLATS = pd.read_csv(own_data.EXAMPLE)
TEXT = FLATS.to_csv(index=False, lineterminator="\n")


def simulate_flats(n=400):
    """The recipe of flats.csv."""
    rng = np.random.default_rng(0)
    districts = {"Old Town": 220, "Harbour": 120, "Château": 60, "Mills": 0, "Airport": -140}
    district = rng.choice(list(districts), n)
    area, built = rng.lognormal(4.1, 0.3, n).round(1), rng.integers(1900, 2021, n)
    floor, distance = rng.integers(0, 9, n), rng.gamma(3, 1.2, n).round(1)
    lift = (built - 1960) / 25 + (floor - 4) / 2 + rng.logistic(size=n) > 0
    rent = 400 + 13 * area - 30 * distance + 70 * lift + [districts[d] for d in district]
    table = pd.DataFrame({"listing": [f"F{i:04}" for i in range(n)], "currency": "EUR"}).assign(
        district=district,
        heating=rng.choice(["gas", "electric", "heat pump"], n),
        area=area,
        rooms=(area / 24 + rng.normal(0, 0.5, n)).round().clip(1).astype(int),
        floor=floor,
        built=pd.array(built),
        km_to_centre=distance,
        lift=np.where(lift, "yes", "no"),
        rent=pd.array((rent + rng.normal(0, 110, n)).round().astype(int)),
    )
    for name, share in [("heating", 0.1), ("built", 0.1), ("km_to_centre", 0.05), ("rent", 0.03)]:
        table[name] = table[name].mask(rng.random(n) < share)
    return table


@pytest.fixture
def read(tmp_path):
    def read(content, target="rent", **options):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        file = tmp_path / "table.csv"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        with warnings.catch_warnings(action="error"):
            return own_data.read(file, target, **options)

    return read


def with_cell(name, value):
    table = FLATS.astype({name: object})
    table.loc[table.index[table[name].isna()][0] if FLATS[name].hasnans else 0, name] = value
    return table


def with_thousands(mark):
    return FLATS.assign(
        rent=FLATS.rent.map(lambda rent: f"{rent:,.0f}".replace(",", mark), na_action="ignore")
    )


def test_the_bundled_file_follows_its_recipe():
    recipe = simulate_flats().to_csv(index=False, lineterminator="\n")
    assert own_data.EXAMPLE.read_text(encoding="utf-8") == recipe


def test_the_bundled_file(read):
    X, y, notes = read(TEXT)
    known = FLATS.dropna(subset="rent")
    assert y.tolist() == known.rent.tolist() and len(known) < len(FLATS)
    assert list(X.select_dtypes("number")) == ["area", "rooms", "floor", "built", "km_to_centre"]
    assert list(X.select_dtypes(exclude="number")) == ["district", "heating", "lift"]
    assert X.isna().sum().equals(known[list(X)].isna().sum())
    for said in [
        f"{len(FLATS) - len(known)} rows with no rent",
        "currency",
        "listing",
        "'district': 5",
    ]:
        assert said in " ".join(notes)


@pytest.mark.parametrize(
    "no, yes", [("no", "yes"), ("No ", "YES"), ("<=50K", ">50K"), (False, True), (1, 2)]
)
def test_a_two_valued_target_with_a_gap(read, no, yes):
    lift = FLATS.lift.map({"no": no, "yes": yes}).astype(object).mask(FLATS.index == 0)
    y = read(FLATS.assign(lift=lift), "lift")[1]
    assert y.tolist() == (FLATS.lift == "yes")[1:].tolist()


SAME = {
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "Windows line ends": TEXT.replace("\n", "\r\n"),
    "empty rows": TEXT.replace("\n", "\n\n,,,,,,,,,,\n"),
    "empty columns": TEXT.replace("\n", ",,\n"),
    "trailing commas": TEXT.replace("\n", ",\n").replace("rent,\n", "rent\n"),
    "padding": TEXT.replace(",", " , "),
    "accents and a capital header": TEXT.replace("â", "a\u0302", 3).replace("rent", "RENT"),
    "row numbers": FLATS.to_csv(),
    "a column of spaces": TEXT.replace("\n", '," "\n'),
    "n/a": with_cell("built", "n/a"),
    "n.a.": with_cell("built", "n.a."),
    "dash in the target": with_cell("rent", "-"),
    "semicolons": FLATS.to_csv(index=False, sep=";"),
    "tabs": FLATS.to_csv(index=False, sep="\t"),
    "decimal commas": FLATS.to_csv(index=False, decimal=","),
    "a German Excel": FLATS.to_csv(index=False, sep=";", decimal=",").encode("cp1252"),
    "Excel's Unicode text": FLATS.to_csv(index=False, sep="\t").encode("utf-16"),
    "old Mac line ends": TEXT.replace("\n", "\r"),
    "thousands by spaces": with_thousands("\xa0"),
    "money": FLATS.assign(rent=FLATS.rent.map("${:,.2f}".format, na_action="ignore")),
}
CURED = {
    "thousands by commas": (with_thousands(","), "two ways", {"decimal": "."}),
    "thousands named": (with_thousands(","), "two ways", {"thousands": ","}),
    "thousands by points": (
        with_thousands(".").to_csv(index=False, sep=";", decimal=","),
        "two ways",
        {"sep": ";", "decimal": ",", "thousands": "."},
    ),
    "title": ("Flats to let\n" + TEXT, "skiprows=", {"skiprows": 1}),
    "padded title": ("Flats to let,,,,,,,,,,\n" + TEXT, "skiprows=", {"skiprows": 1}),
    "stray word": (with_cell("built", "old"), "['old']", {"na_values": ["old"]}),
    "error cell": (with_cell("built", "#DIV/0!"), "na_values=", {"na_values": ["#DIV/0!"]}),
    "row of units": (TEXT.replace("\n", "\n,,,,m²,,,,km,,€\n", 1), "['m2']", {"skiprows": [1]}),
    "infinity": (with_cell("built", "inf"), "na_values=", {"na_values": ["inf"]}),
    "unit": (
        with_cell("area", f"{FLATS.area[0]} m2"),
        "'area' looks like numbers",
        {"converters": {"area": lambda cell: float(cell.removesuffix("m2"))}},
    ),
    "total": (TEXT + "Total,,,,,,,,,,470000\n", "a total", {"skipfooter": 1, "engine": "python"}),
    "a long row": (TEXT + "1," * 20 + "\n", "do not fit", {"nrows": len(FLATS)}),
}


def assert_same(got, want):
    pd.testing.assert_frame_equal(got[0].reset_index(drop=True), want[0].reset_index(drop=True))
    assert got[1].tolist() == want[1].tolist()


@pytest.mark.parametrize("kind", SAME)
def test_harmless_differences(read, kind):
    assert_same(read(SAME[kind]), read(TEXT))


@pytest.mark.parametrize("kind", CURED)
def test_the_message_names_the_cause_and_an_argument_cures_it(read, kind):
    content, advice, options = CURED[kind]
    with pytest.raises(ValueError, match=re.escape(advice)):
        read(content)
    assert_same(read(content, **options), read(TEXT))


def cycle(*labels, rows=None):
    return np.resize(labels, rows or len(FLATS))


def test_numbers_survive_any_local_style(read, seeds):
    for rng in map(np.random.default_rng, seeds):
        values = (rng.normal(size=(40, 3)) * 10.0 ** rng.integers(-1, 8, (40, 3))).round(2)
        for sep, marks in [(",", ",."), (";", ".,"), (",", ".,"), ("\t", " ,"), ("|", "'.")]:
            cells = pd.DataFrame(values, columns=["a", "b", "y"]).map("{:,.2f}".format)
            cells = cells.map(methodcaller("translate", str.maketrans(",.", marks)))
            X, y, _ = read(cells.to_csv(index=False, sep=sep), "y")
            assert np.array_equal(X.join(y), values)


def test_three_decimals_between_commas_are_decimals(read):
    assert set(read(FLATS.assign(area=cycle("1.250", "12.125")))[0].area) == {1.25, 12.125}


@pytest.mark.parametrize("form", ["EUR {}", "{} kg", "{} square metres", "₹{}", "({})", "<{}"])
def test_a_measurement_with_a_unit_is_not_taken_for_categories(read, form):
    table = FLATS.assign(floor=(FLATS.index % 25).map(form.format))
    with pytest.raises(ValueError, match="'floor' looks like numbers"):
        read(table)
    assert read(table, dtype={"floor": "category"})[0].floor.nunique() == 25


def test_two_currencies_are_not_added_up(read):
    with pytest.raises(ValueError, match="'area' looks like numbers"):
        read(FLATS.assign(area=cycle("$", "€") + FLATS.area.astype(str)))


@pytest.mark.parametrize(
    "labels",
    [
        ("4WD", "2WD", "AWD"),
        ("4", "f", "r"),
        ("1. Male", "2. Female"),
        ("<=50K", ">50K"),
        ("0", "1", "2", "3+"),
        ("A", "a"),
        ("None", "Mild", "Severe"),
        ("EU", "NA"),
    ],
)
def test_labels_stay_as_they_are_written(read, labels):
    X, _, notes = read(FLATS.assign(code=cycle(*labels)))
    assert X.code.tolist() == cycle(*labels)[FLATS.rent.notna()].tolist()
    assert f"'code': {len(labels)}" in notes[1]


@pytest.mark.parametrize("labels", [("None", "Mild", "Severe"), ("a", "b", "c", "d")])
def test_a_target_of_several_classes_keeps_every_row(read, labels):
    assert read(FLATS.assign(y=cycle(*labels)), "y")[1].tolist() == cycle(*labels).tolist()


def test_north_america_is_a_class(read):
    assert read(FLATS.assign(y=cycle("EU", "NA")), "y")[1].tolist() == cycle(0, 1).tolist()


@pytest.mark.parametrize("labels", [("0", "1", "2"), ("yes", "no", "NA"), ("yes", "no", "Yes.")])
def test_a_target_that_may_not_be_classes_is_asked_about(read, labels):
    table = FLATS.assign(y=cycle(*labels))
    with pytest.raises(ValueError, match="If each is a class, set dtype={'y': 'category'}"):
        read(table, "y")
    assert read(table, "y", dtype={"y": "category"})[1].tolist() == table.y.tolist()


def test_the_other_answers_to_that_question(read):
    counts = read(FLATS, "rooms", dtype={"rooms": float})[1]
    assert counts.dtype == float and counts.tolist() == FLATS.rooms.tolist()
    answered = read(FLATS.assign(y=cycle("yes", "no", "NA")), "y", na_values=["NA"])[1]
    assert answered.tolist() == cycle(1, 0, rows=267).tolist()


def test_tickets_and_surnames_are_left_out_and_named(read):
    table = pd.concat([FLATS] * 25, ignore_index=True).drop(columns="listing")
    table["ticket"] = [f"PC {i}" if i % 4 == 0 else str(10_000 + i) for i in table.index]
    table["surname"] = [f"Name{i % 3000}" for i in table.index]
    X, _, notes = read(table)
    assert list(X) == list(read(TEXT)[0]) and "['currency', 'ticket', 'surname']" in notes[2]


def test_only_whole_rows_count_as_repeats(read):
    assert "5 rows repeat" in read(pd.concat([FLATS, FLATS.dropna().head()]))[2][-1]
    assert "repeat" not in " ".join(read(FLATS[["listing", "district", "lift"]], "lift")[2])


def test_a_file_in_jupyterlabs_top_folder_is_found(read, tmp_path, monkeypatch):
    want = read(TEXT)
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    assert_same(own_data.read("table.csv", "rent"), want)
    with pytest.raises(ValueError, match="no file 'tabel.csv' in .*notebooks"):
        own_data.read("tabel.csv", "rent")


def test_another_encoding_can_be_named(read):
    content = TEXT.replace("Château", "Замок").encode("cp1251")
    assert "Замок" in set(read(content, encoding="cp1251")[0].district)


REFUSED = {
    "holds no text": ("", "rent"),
    "Save it as CSV": (b"PK\x03\x04\x14\x00\x06\x00\x08\x00", "rent"),
    "0 rows have a target": (FLATS.head(0), "rent"),
    "a study needs 30": (FLATS.head(20), "rent"),
    "No column is called 'price'": (TEXT, "price"),
    "share a name": (FLATS.rename(columns={"floor": "rent"}), "rent"),
    "never varies": (FLATS.assign(rent=1), "rent"),
    "Each class needs": (FLATS.assign(lift=FLATS.index < 3), "lift"),
    "No column is left": (FLATS[["listing", "currency", "rent"]], "rent"),
}


@pytest.mark.parametrize("message", REFUSED)
def test_tables_that_cannot_be_studied(read, message):
    with pytest.raises(ValueError, match=message):
        read(*REFUSED[message])


@pytest.mark.parametrize(
    "limit, value, message",
    [("MAX_BYTES", 1000, "MB a file"), ("MAX_CELLS", 5000, "nrows=")],
)
def test_limits(read, monkeypatch, limit, value, message):
    monkeypatch.setattr(own_data, limit, value)
    with pytest.raises(ValueError, match=message):
        read(TEXT)


SOIL = FLATS.assign(soil=cycle("clay", "sand"), soil_clay=FLATS.floor)
STUDIES = {
    "three classes": (
        FLATS.assign(size=pd.qcut(FLATS.area, 3, ["None", "$5 or $", "big"]))[["rooms", "size"]],
        "size",
    ),
    "a column named like a category": (SOIL[["area", "soil", "soil_clay", "rent"]], "rent"),
    "text only": (FLATS[["district", "heating", "rent"]].head(80), "rent"),
    "near copies": (pd.read_csv(own_data.EXAMPLE.with_name("tecator.csv")), "fat"),
    "numbers only": (FLATS[["area", "rent"]].head(35), "rent"),
}


@pytest.fixture
def study(tmp_path):
    """Run the lesson's last part on a table. With `errors`, go on past them, as a learner can."""
    cells = render.lesson_cells(ROOT, "15_capstone")
    start = next(i for i, cell in enumerate(cells) if cell.source.startswith("## Part 3"))
    code = [c.source for c in cells[start:] if c.cell_type == "code" and "claim" not in tags(c)]
    namespace, file = {}, tmp_path / "mine.csv"

    def study(table, target, errors=()):
        table.to_csv(file, index=False)
        for source in code:
            source = source.replace("own_data.EXAMPLE", repr(str(file)))
            with warnings.catch_warnings(action="error"), suppress(*errors):
                exec(source.replace('TARGET = "rent"', f"TARGET = {target!r}"), namespace)
        return SimpleNamespace(**namespace)

    return study


@pytest.mark.parametrize("kind", STUDIES)
def test_the_lesson_runs_on_another_table(kind, study, capsys):
    result = study(*STUDIES[kind])
    assert result.ours.mean() < result.theirs.mean()
    shown = re.findall(r"^ *(.+?) +\d+ gaps +(?:numbers|categories)", capsys.readouterr().out, re.M)
    assert shown == [*result.mine.X, STUDIES[kind][1]]


def test_a_failed_read_leaves_no_result_of_the_table_before(study, capsys):
    study(*STUDIES["numbers only"])
    assert "RMSE" in capsys.readouterr().out
    study(FLATS, "price", errors=[ValueError, AttributeError])
    assert capsys.readouterr().out == ""


def test_accuracy_is_shown_beside_the_baselines(study, capsys):
    study(pd.DataFrame({"x": cycle(1, 2, 3), "ill": FLATS.index < 28}), "ill")
    assert "93% classified correctly, against 93% for the commonest" in capsys.readouterr().out


@pytest.mark.parametrize("target", ["rent", "lift", "district"])
def test_the_gain_is_over_a_fair_baseline_and_its_interval_covers(study, read, target):
    result, (X, y, _) = study(FLATS, target), read(simulate_flats(20_000), target)
    gains = result.losses(result.baseline, X, y) - result.losses(result.mine.search, X, y)
    samples = np.random.default_rng(0).choice(gains, (1000, len(result.ours)))
    low, high = np.transpose([result.interval_for_mean(sample) for sample in samples])
    assert np.mean((low < gains.mean()) & (gains.mean() < high)) == pytest.approx(0.95, abs=0.02)
    if target != "rent":  # a lasso with no weights left scores as the baseline does
        X, y, folds = result.mine.X_train, result.mine.y_train, result.mine.search.cv
        scores = cross_val_score(result.baseline, X, y, cv=folds, scoring="neg_log_loss")
        assert result.validation[1, -1] == pytest.approx(-scores.mean())
