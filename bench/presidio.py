"""The Presidio side of bench/presidio.ts: reads one JSON request a line and answers each with one line."""

import json
import sys
import time
from importlib.metadata import version

import spacy
import tldextract
from presidio_analyzer import AnalyzerEngine
from presidio_analyzer.nlp_engine import NoOpNlpEngine

MODEL = "en_core_web_lg"

# Presidio's email recogniser would fetch the public suffix list; this uses the copy in the package.
tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)


def utf16_offset(text: str, offset: int) -> int:
    return len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2


def main() -> None:
    no_model = NoOpNlpEngine([{"lang_code": "en", "model_name": "none"}])
    engines = {"no language model": AnalyzerEngine(nlp_engine=no_model)}
    # Presidio would download a model that is missing.
    if spacy.util.is_package(MODEL):
        engines[MODEL] = AnalyzerEngine()
    print(json.dumps({"version": version("presidio-analyzer"), "engines": list(engines)}), flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        engine, texts = engines[request["engine"]], request["texts"]
        started = time.process_time()
        results = [engine.analyze(text, "en", entities=request["entities"]) for text in texts]
        cpu_ms = (time.process_time() - started) * 1000
        found = [
            [{"start": utf16_offset(text, span.start), "end": utf16_offset(text, span.end)} for span in spans]
            for text, spans in zip(texts, results)
        ]
        print(json.dumps({"cpuMs": cpu_ms, "found": found}), flush=True)


main()
