import pytest
from hypothesis import given
from hypothesis import strategies as st

from tokenworth.catalog import load_catalog
from tokenworth.catalog.bundled import api_listings

LLAMA = "Llama-3.3-70B-Instruct"


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("meta-llama/Llama-3.3-70B-Instruct", LLAMA),
        (" llama 3.3 70b ", LLAMA),
        ("llama3.3:70b", LLAMA),
        ("RedHatAI/Llama-3.3-70B-Instruct-FP8-dynamic", LLAMA),
        ("/data/hub/models--meta-llama--Llama-3.3-70B-Instruct/snapshots/6f6073b4/", LLAMA),
        (r"C:\models\gpt-oss-120b-mxfp4-00001-of-00003.gguf", "gpt-oss-120b"),
        ("unsloth/Qwen3-Coder-30B-A3B-Instruct-UD-Q4_K_XL.gguf", "Qwen3-Coder-30B-A3B-Instruct"),
        ("meta-llama/Meta-Llama-3-8B-Instruct", "Meta-Llama-3-8B"),
        ("meta-llama/Meta-Llama-3.1-8B", "Llama-3.1-8B-Instruct"),
        ("nvidia/NVIDIA-Nemotron-3-Super-120B-A12B-NVFP4", "Nemotron-3-Super-120B"),
        ("zai-org/GLM-5.1-FP8", "GLM-5.1"),
        ("llama-3.3-70b-versatile", LLAMA),
        ("DeepSeek-R1-Distill-Llama-70B", None),
        ("Qwen3-235B-A22B-Thinking-2507", None),
        ("Qwen-34B", None),
        ("GLM-4.6V", None),
        ("google/gemma-3-27b-it", None),
        ("gpt-oss-safeguard-20b", None),
        ("instruct", None),
        ("", None),
    ],
)
def test_model(spelling, name):
    assert getattr(load_catalog().find_model(spelling), "name", None) == name


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("NVIDIA H100 80GB HBM3", "H100"),
        ("h200-sxm", "H200"),
        ("NVIDIA A100-SXM4-80GB", "A100"),
        ("HGX B200 192GB", "B200"),
        ("AMD Instinct MI300X", "MI300X"),
        ("NVIDIA GeForce RTX 5090", "RTX 5090"),
        ("rtx4090", "RTX 4090"),
        ("NVIDIA RTX PRO 6000 Blackwell Server Edition", "RTX PRO 6000"),
        ("DGX Spark", "GB10"),
        ("NVIDIA DGX Station GB300", "GB300 Station"),
        ("Apple M3 Ultra", "M3 Ultra"),
        ("Mac Studio (M2 Ultra, 192GB)", "M2 Ultra"),
        ("AMD Ryzen AI Max+ 395", "Strix Halo"),
        ("AMD RYZEN AI MAX+ PRO 395 w/ Radeon 8060S", "Strix Halo"),
        ("AMD Radeon 8060S Graphics", "Strix Halo"),
        # Slower parts, or a name that fits two, must not borrow another part's speed.
        ("NVIDIA A100-SXM4-40GB", None),
        ("NVIDIA H100 PCIe", "H100 PCIe"),
        ("H100 NVL", None),
        ("RTX PRO 6000 Max-Q", None),
        ("GB300", None),
        ("Apple M3 Max", None),
        ("Ryzen AI Max 385", None),
        ("NVIDIA", None),
    ],
)
def test_accelerator(spelling, name):
    assert getattr(load_catalog().find_accelerator(spelling), "name", None) == name


def test_every_api_id_leads_to_its_model():
    for name, listings in api_listings().items():
        assert {load_catalog().find_model(model_id).name for _, model_id in listings} == {name}


@given(
    st.data(),
    st.sampled_from(["", "org/", "/srv/models/"]),
    st.sampled_from(["", "-FP8", "-AWQ", ".Q8_0.gguf"]),
)
def test_no_decoration_turns_one_model_into_another(data, prefix, suffix):
    catalog = load_catalog()
    name = data.draw(st.sampled_from(sorted(catalog.models)))
    recased = data.draw(st.sampled_from([name, name.upper(), name.lower()]))
    assert catalog.find_model(prefix + recased + suffix).name == name
