"""Files as people have them."""

import json

import pytest

from sandbox.documents import files, json_tree
from sandbox.documents.problems import BadInput, Findings
from sandbox.documents.sources import read_documents
from sandbox.documents.yaml.writing import to_yaml
from sandbox.kinds.reading import read_items
from tests.helpers import pod, text_of, workload

PODS = [pod("web-1"), pod("web-2", cpu="2")]
CLEAN = to_yaml(PODS)
WEB = to_yaml([workload("web")])


@pytest.fixture
def read(tmp_path):
    def objects_in(content, findings=None):
        path, findings = tmp_path / "in.yaml", findings or Findings()
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        items = read_items(read_documents([str(path)], findings))
        findings.check()
        return [item.object for item in items]

    return objects_in


SAVED = {
    "UTF-16 big-endian": b"\xfe\xff" + CLEAN.encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "joined files with marks": "---\n".join("\ufeff" + to_yaml([one]) for one in PODS),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "end markers": CLEAN.replace("---", "...\n---") + "...\n",
    "a directive": "%YAML 1.1\n---\n" + CLEAN,
    "indented": "".join(
        line if line == "---\n" else "  " + line for line in CLEAN.splitlines(True)
    ),
    "JSON split by ---": text_of(*PODS),
    "JSON lines": "\n".join(map(json.dumps, PODS)),
    "JSON, then YAML": json.dumps(PODS[0]) + "\n---\n" + to_yaml(PODS[1:]),
    "JSON with an escaped emoji": text_of(PODS[0], PODS[1] | {"status": {"message": "\U0001f600"}}),
}


@pytest.mark.parametrize("name", SAVED)
def test_the_same_objects_however_they_are_saved(read, name):
    assert read(SAVED[name]) == read(CLEAN)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (WEB.encode("utf-16-le"), "UTF-16 without a byte-order mark"),
        ("```yaml\n" + WEB + "```\n", "Markdown fence"),
        (WEB.replace("  name: web", "\xa0\xa0name: web"), "no-break space"),
        (WEB.replace("replicas: 1", "replicas: {{ .Values.replicas }}"), "Helm"),
        ("{{- if .Values.on }}\n" + WEB + "{{- end }}\n", "Helm"),
        (WEB.replace("kind: ", "kind:\xa0"), "no-break space"),
        (text_of(PODS[0]).replace('"kind"', '// note\n"kind"'), "JSON has no comments"),
        ("// exported\n" + text_of(PODS[0]), "JSON has no comments"),
        (text_of({"apiVersion": "v1", "kind": "list", "items": PODS}), "did you mean List?"),
        (WEB.replace("Deployment", "Ｄｅｐｌｏｙ"), "is not a kind"),
        (WEB.replace("Deployment", "Deploy"), "did you mean Deployment?"),
        (WEB + WEB, "put a line with --- before it"),
        (json.dumps(PODS), "a list is not an object"),
        (
            text_of({"apiVersion": "v1", "kind": "List", "items": [{"kind": "List"}]}),
            "a List inside a List",
        ),
        (WEB.replace("requests:", "request:"), "did you mean requests?"),
        (WEB.replace("resources:", "resource:"), "did you mean resources?"),
        (WEB.replace("      labels:", "      lables:"), "did you mean labels?"),
        (WEB.replace("apiVersion", "apiversion"), "is apiversion meant to be apiVersion?"),
        (WEB.replace("1Gi", "1GB"), "did you mean 1Gi?"),
        (WEB.replace("replicas: 1", "replicas: 2.5"), "spec.replicas: expected a whole number"),
        (WEB.replace("apps/v1", "extensions/v1beta1"), "has the apiVersion apps/v1"),
        (WEB.replace("Deployment", "deployment"), "did you mean Deployment?"),
        (WEB.replace("name: web", "name: My_Web"), "not a valid name"),
        (text_of(workload("web", outer={"selector": None})), "selector is required"),
    ],
    ids=lambda value: value if len(value) < 45 else "",
)
def test_the_cause_is_named(read, content, said):
    with pytest.raises(BadInput) as caught:
        read(content)
    assert said in str(caught.value)
    assert all(problem.line for problem in caught.value.problems)


def test_all_errors_of_a_file_come_together(read):
    text = "---\n".join(
        [
            WEB.replace("1Gi", "1GB").replace("image", "Image"),
            "a: b: c\n",
            "a:\n\tb\n",
            "kind: Pod\n",
        ]
    )
    with pytest.raises(BadInput) as caught:
        read(text)
    lines = text.split("\n")
    at_fault = {lines[problem.line - 1].strip() for problem in caught.value.problems}
    assert at_fault >= {"memory: 1GB", "Image: app", "a: b: c", "b", "kind: Pod"}


def test_a_kustomize_base_without_labels_is_read_with_a_warning(read):
    data, findings = workload("web", outer={"selector": None}), Findings()
    del data["spec"]["template"]["metadata"]
    assert len(read(text_of(data), findings)) == 1
    assert "Kustomize" in findings.warnings[0].message


def test_a_folder_is_read_in_order_without_hidden_or_other_files(tmp_path):
    for name in ("b.yaml", "a/c.JSON", "a.yml", ".git/d.yaml", "notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert files.expand([str(tmp_path)]) == [
        (tmp_path / name).as_posix() for name in ("a.yml", "a/c.JSON", "b.yaml")
    ]


def test_a_file_above_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 100)
    with pytest.raises(BadInput, match="the most that is read"):
        read(CLEAN)


class TestLargeJson:
    @pytest.fixture(autouse=True)
    def everything_is_large(self, monkeypatch):
        monkeypatch.setattr(json_tree, "SMALL_CHARS", 10)

    @pytest.mark.parametrize("indent", [None, 4])
    @pytest.mark.parametrize("kind_first", [True, False])
    @pytest.mark.parametrize("kind", ["List", "PodList"])
    def test_a_list_gives_its_items(self, read, indent, kind_first, kind):
        items = (
            [{key: one[key] for key in ("metadata", "spec")} for one in PODS]
            if kind == "PodList"
            else PODS
        )
        data = {"apiVersion": "v1", "kind": kind, "items": items, "metadata": {}}
        assert read(json.dumps(data, indent=indent, sort_keys=not kind_first)) == read(CLEAN)

    def test_items_come_before_the_end_is_read_and_a_cut_is_named(self):
        text = json.dumps({"apiVersion": "v1", "items": PODS, "kind": "List"}, indent=1)
        values = json_tree.parse_json(text[:-200], "f", Findings())
        assert next(values) == (PODS[0], 4)
        with pytest.raises(BadInput, match="cut short"):
            next(values)

    @pytest.mark.parametrize("chunk_chars", [1, 2, 3, 7])
    def test_an_escape_may_straddle_two_chunks(self, read, monkeypatch, chunk_chars):
        monkeypatch.setattr(json_tree, "_CHUNK_CHARS", chunk_chars)
        texts = ["\\", '"' + "[" * 200, '\\"' + "[" * 200, "\\\\", "[" * 200]
        assert read(json.dumps(PODS[0] | {"status": {"x": texts}}))

    def test_depth_is_limited_and_brackets_in_text_do_not_count(self, read):
        def with_status(value):
            return json.dumps(PODS[0] | {"status": {"x": "HERE"}}).replace('"HERE"', value)

        assert read(with_status(json.dumps('\\"' + "[" * 200)))
        assert read(with_status("[" * 98 + "]" * 98))
        with pytest.raises(BadInput, match="nested more than 100"):
            read(with_status("[" * 99 + "]" * 99))
