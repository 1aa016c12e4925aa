import numpy as np
import pympi
import pytest
from sklearn import metrics

from avatar.errors import InputError
from avatar.research.exports import export
from avatar.research.replay import Replayer
from avatar.research.study.agreement import agree
from avatar.research.study.labels import read_labels
from avatar.research.study.scoring import score_replay
from avatar.research.study.spans import Span


def test_scores_agree_with_scikit_learn():
    # Found late; found in two parts; missed; found just after it; and one that is not there.
    theirs = [Span(1000, 2000), Span(3000, 5000), Span(6000, 6400), Span(7000, 7300)]
    ours = [
        Span(1100, 2300),
        Span(2950, 4200),
        Span(4400, 5000),
        Span(7400, 7700),
        Span(9000, 9500),
    ]
    score = agree("nod", "nod", theirs, ours, 10_000, tolerance_ms=200)

    truth, found = np.zeros((2, 10_000), bool)
    for row, spans in ((truth, theirs), (found, ours)):
        for start_ms, end_ms in spans:
            row[start_ms:end_ms] = True
    assert score.kappa == pytest.approx(metrics.cohen_kappa_score(truth, found))
    assert score.time_precision == pytest.approx(metrics.precision_score(truth, found))
    assert score.time_recall == pytest.approx(metrics.recall_score(truth, found))
    events = [1, 1, 0, 1, 1, 0], [1, 1, 1, 0, 1, 1]
    wanted = metrics.precision_recall_fscore_support(*events, average="binary")[:3]
    assert (score.precision, score.recall, score.f1) == pytest.approx(wanted)
    assert (score.onset_error_ms, score.onset_bias_ms, score.offset_error_ms) == (100, 150, 400)


def test_finding_nothing_has_no_precision():
    score = agree("nod", "nod", [Span(0, 500)], [], 1000, tolerance_ms=0)
    assert (score.precision, score.recall, score.kappa) == (None, 0, 0)


@pytest.mark.parametrize(
    "text",
    [
        "start,end,label\n61.5,62,nod\n",
        "\ufeffCoder: A\r\n\r\nLabel;Onset (s);Offset (s)\r\nnod;61,5;62\r\n;;\r\n",
        "start_ms,duration_ms,label\n61500,500,nod\n",
        "Tier,Begin Time - hh:mm:ss.ms,End Time - msec,Annotation\nHead,00:01:01.500,62000,nod\n",
        '"Begin Time - ss.msec"\t"End Time - ss.msec"\t"Head"\t"Hand"\n61.5\t62.0\t"nod"\t""\n',
        "Head\t\t00:01:01.500\t61.5\t00:01:02.000\t62.0\t00:00:00.500\t0.5\tnod\n",
        "Head\tP01\t61500\t62000\t500\tnod\n",
        "61.500000\t62.000000\tnod\n\\\t100.0\t900.0\n",
    ],
)
def test_tables_are_read_as_people_and_their_tools_save_them(tmp_path, text):
    (tmp_path / "labels.txt").write_text(text, newline="")
    (label,) = read_labels(tmp_path / "labels.txt")
    assert (label.start_ms, label.end_ms, label.text) == (61_500, 62_000, "nod")


def test_a_dependent_tier_has_its_parents_times_and_the_medias_offset(tmp_path):
    eaf = pympi.Eaf()
    eaf.add_linked_file("visit.mp4", time_origin=250)
    eaf.add_linguistic_type("code", "Symbolic_Association", timealignable=False)
    eaf.add_tier("Head", "code", parent="default")
    eaf.add_annotation("default", 1000, 1500, "")
    eaf.add_ref_annotation("Head", "default", 1200, "nod")
    eaf.to_file(str(tmp_path / "labels.eaf"))
    label = read_labels(tmp_path / "labels.eaf")[-1]
    assert (label.tier, label.text, label.start_ms, label.end_ms) == ("Head", "nod", 1250, 1750)


def test_our_own_export_scores_perfectly(recording, tmp_path):
    replay = Replayer().open(recording)
    export(replay, tmp_path / "visit.eaf")
    scores, _ = score_replay(replay, read_labels(tmp_path / "visit.eaf"), {}, 0)
    by_kind = {score.kind: (score.precision, score.recall, score.kappa) for score in scores}
    assert by_kind["voice_activity"] == by_kind["speaker_speech"] == (1, 1, 1)
    assert by_kind["open_palm"] == (1, 1, None)


@pytest.mark.parametrize(
    ("text", "meanings", "message"),
    [
        ("start,end,label\n8000,9000,speech", {}, "row 2: .* name the columns start_ms"),
        ("start_ms;end_ms;label\n8.000;9.000;speech", {}, "row 2: .* thousands mark"),
        ("start,end,label\n9,8,speech", {}, "row 2: the label ends before"),
        ("start,end,label\nsoon,8,speech", {}, 'row 2: "soon" is not a time'),
        ("start,end,label\n8,9,talk", {}, r'"talk" \(1\). Say what they mean'),
        ("start,end,label\n8,9,talk", {"talk": "speach"}, 'Did you mean "speech"'),
        ("start,end,label\n8,9,talk", {"tlak": "speech"}, 'Did you mean "talk"'),
        ("when,what\n8,speech", {}, 'no "start" column'),
    ],
)
def test_unusable_labels_are_refused_with_the_cure(recording, tmp_path, text, meanings, message):
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        score_replay(Replayer().open(recording), read_labels(tmp_path / "labels.csv"), meanings, 0)


def test_spelling_aside_a_label_names_its_kind(recording, tmp_path):
    rows = ["start,end,label", "8,9,Speech.", "13,14,\uff53peech", "17,18,", "10,11,shrug"]
    (tmp_path / "labels.csv").write_text("\n".join(rows), "utf-8")
    labels = read_labels(tmp_path / "labels.csv")
    (score,), (note,) = score_replay(Replayer().open(recording), labels, {"unnamed": "speech"}, 0)
    assert (score.labelled, score.matched) == (3, 2) and '"shrug" (1)' in note


def test_our_events_can_be_joined_across_pauses(recording, tmp_path):
    (tmp_path / "labels.csv").write_text("start,end,label\n8,14.16,speech")
    replay, labels = Replayer().open(recording), read_labels(tmp_path / "labels.csv")
    parted, joined = (score_replay(replay, labels, {}, 0, bridge)[0][0] for bridge in (0, 5000))
    assert (parted.precision, joined.precision, joined.kappa) == (0.5, 1, 1)
