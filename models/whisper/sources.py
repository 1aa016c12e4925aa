"""Where each size of Whisper comes from."""

from pathlib import Path

from models.store import HubFile, Model

_CODES = """
af am ar as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa fi fo fr gl gu ha haw he hi
hr ht hu hy id is it ja jw ka kk km kn ko la lb ln lo lt lv mg mi mk ml mn mr ms mt my ne nl nn no
oc pa pl ps pt ro ru sa sd si sk sl sn so sq sr su sv sw ta te tg th tk tl tr tt uk ur uz vi yi yo
zh
"""
LANGUAGES = frozenset(_CODES.split())  # Those that its tokenizer has a token for.

_FILES = ("config.json", "generation_config.json", "model.safetensors", "tokenizer.json")
_TOKENIZER_SHA256 = "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566"
_SHA256 = {
    "tiny": (
        "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98",
        "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512",
        "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
    ),
    "base": (
        "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1",
        "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4",
        "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
    ),
    "small": (
        "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4",
        "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53",
        "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
    ),
}


def whisper_model(size: str) -> Model:
    hashes = zip(_FILES, (*_SHA256[size], _TOKENIZER_SHA256), strict=True)
    files = tuple(HubFile(f"openai/whisper-{size}", *file) for file in hashes)
    return Model(f"whisper-{size}-onnx", files, _convert)


def _convert(downloads: Path, folder: Path) -> None:
    from models.whisper.convert import convert

    convert(downloads, folder)
