import json
from pathlib import Path

import pytest

from infill_lsp.errors import ModelError
from infill_lsp.model.store.locate import find_model, list_models, remove_model

HUB_CACHE = ".cache/huggingface/hub"
QWEN_REPO = "Qwen2.5-Coder-0.5B-Q8_0-GGUF"
QWEN_FILE = "qwen2.5-coder-0.5b-q8_0.gguf"


@pytest.fixture(autouse=True)
def llama_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LLAMA_CACHE", str(tmp_path / "llama"))


def put(name, text="GGUF"):
    path = Path(name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def find(name, local_folder=None):
    located = find_model(name, gpu=False, local_folder=local_folder)
    return located and located.path


def on_disk(local_folder=None):
    return {row.name: row.path for row in list_models(local_folder) if row.path}


@pytest.mark.parametrize(
    ("file", "name"),
    [
        (f"{HUB_CACHE}/models--acme--coder/snapshots/1/q8/a.gguf", "hf:acme/coder/q8/a.gguf"),
        ("llama/models--acme--coder/snapshots/1/a.gguf", "hf:acme/coder/a.gguf"),
        ("llama/acme_coder_a.gguf", "llama.cpp:acme_coder_a"),
        (".lmstudio/models/acme/coder/a.gguf", "lmstudio:acme/coder/a.gguf"),
        ("infill/models/mine.gguf", "mine"),
        ("models/local.gguf", "local"),
    ],
)
def test_a_file_that_we_did_not_write_is_listed_usable_and_never_removed(file, name):
    path, local = put(file), Path("models")
    assert on_disk(local) == {name: path}
    assert find(name, local) == path
    with pytest.raises(ModelError, match="not one that infill downloaded"):
        remove_model(name, local)
    assert path.exists()


@pytest.mark.parametrize(
    "file",
    [
        f"{HUB_CACHE}/models--ggml-org--{QWEN_REPO}/snapshots/1/{QWEN_FILE}",
        f"llama/ggml-org_{QWEN_REPO}_{QWEN_FILE}",
        f".lmstudio/models/ggml-org/{QWEN_REPO}/{QWEN_FILE}",
        f"infill/models/{QWEN_FILE}",
    ],
)
def test_a_catalogue_model_is_not_downloaded_twice(file):
    path = put(file)
    assert on_disk() == {"qwen2.5-coder-0.5b": path}
    assert find(None) == find(f"hf:ggml-org/{QWEN_REPO}/{QWEN_FILE}") == path


def test_ollama_models_go_by_their_tags_and_broken_manifests_are_skipped():
    blob = put("ollama/blobs/sha256-aa")
    put("ollama/blobs/sha256-bb")
    layers = [
        {"mediaType": "application/vnd.ollama.image.license", "digest": "sha256:bb"},
        {"mediaType": "application/vnd.ollama.image.model", "digest": "sha256:aa"},
    ]
    library = "ollama/manifests/registry.ollama.ai/library"
    put(f"{library}/coder/latest", json.dumps({"layers": layers}))
    put(f"{library}/cut/latest", '{"layers": [')
    put(f"{library}/cloud/latest", '{"layers": null}')
    assert on_disk() == {"ollama:coder:latest": blob}
    assert find("ollama:coder") == find("ollama:coder:latest") == blob


def test_ollamas_newer_layout_lists_a_manifest_for_each_runner():
    blob = put("ollama/blobs/sha256-aa")
    for digest, kind in (("01", "tensor"), ("02", "model")):
        layer = {"mediaType": f"application/vnd.ollama.image.{kind}", "digest": "sha256:aa"}
        put(f"ollama/blobs/sha256-{digest}", json.dumps({"layers": [layer]}))
    kind = "application/vnd.docker.distribution.manifest.v2+json"
    mlx, gguf = ({"mediaType": kind, "digest": f"sha256:{digest}"} for digest in ("01", "02"))
    library = "ollama/manifests-v2/ollama.com/library"
    put(f"{library}/coder/latest", json.dumps({"manifests": [mlx, gguf]}))
    put(f"{library}/apple/latest", json.dumps({"manifests": [mlx]}))
    assert on_disk() == {"ollama:coder:latest": blob}


def test_lm_studios_moved_folder_is_followed(tmp_path):
    put(".lmstudio/settings.json", json.dumps({"downloadsFolder": str(tmp_path / "big")}))
    path = put("big/acme/coder/a.gguf")
    put("big/acme/coder/mmproj-a.gguf")
    assert on_disk() == {"lmstudio:acme/coder/a.gguf": path}


def test_the_hub_caches_current_snapshot_wins():
    repo = f"{HUB_CACHE}/models--acme--coder"
    put(f"{repo}/snapshots/1/a.gguf")
    put(f"{repo}/refs/main", "2")
    current = put(f"{repo}/snapshots/2/a.gguf")
    assert find("hf:acme/coder/a.gguf") == current


def test_a_projects_files_never_choose_the_model():
    path = put(f"models/{QWEN_FILE}")
    put("qwen2.5-coder-0.5b")
    assert find(None, Path("models")) is None
    assert find("qwen2.5-coder-0.5b") is None
    assert find("qwen2.5-coder-0.5b", Path("models")) == path


def test_every_listed_name_leads_to_its_own_file():
    for file in ("infill/models/a.gguf", "models/a.gguf", "models/CodeLlama-7B.gguf"):
        put(file)
    listed = on_disk(Path("models"))
    assert len(listed) == 3
    assert {name: find(name, Path("models")) for name in listed} == listed


def test_a_path_is_taken_as_it_is():
    path = put("my models/blob")
    assert find("my models/blob") == find("~/my models/blob") == find(str(path)) == path


def test_a_split_model_needs_every_part_and_loads_from_the_first():
    second = put("models/a-00002-of-00002.gguf")
    assert on_disk(Path("models")) == {}
    with pytest.raises(ModelError, match=r"lacks .*a-00001-of-00002"):
        find(str(second))
    first = put("models/a-00001-of-00002.gguf")
    assert find(str(second)) == first
    assert list(on_disk(Path("models")).values()) == [first]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("missing.gguf", "There is no model file"),
        ("~nobody-here/a.gguf", "There is no model file"),
        (".", "is a folder"),
        ("qwen2.5-coder-7", r"Did you mean qwen2.5-coder-7b\?"),
        ("qwen2.5-coder", r"Did you mean qwen2.5-coder-0.5b\?"),
        ("x" * 5000, "No model is called"),
        ("nul\0", "No model is called"),
        ("hf:acme/coder", "Write it as hf:owner/repo/file.gguf"),
        ("hf:acme/coder/../../a.gguf", "Write it as hf:owner/repo/file.gguf"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_bad_name_is_explained(name, expected):
    with pytest.raises(ModelError, match=expected):
        find(name)
