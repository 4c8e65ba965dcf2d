"""The NeMo Guardrails side of bench/nemo.ts: reads one JSON request a line and answers each with one line."""

import asyncio
import json
import sys
import time

import httpx
from nemoguardrails import Guardrails, LLMRails, RailsConfig, __version__


async def main(folder: str, engine: str, url: str) -> None:
    config = RailsConfig.from_path(folder)
    rails = LLMRails(config) if engine == "LLMRails" else Guardrails(config)
    running = type(getattr(rails, "rails_engine", rails)).__name__
    print(json.dumps({"name": f"NeMo {__version__} {running}"}), flush=True)
    async with httpx.AsyncClient(trust_env=False) as client:
        for line in sys.stdin:
            request = json.loads(line)
            messages = [{"role": "user", "content": request["text"]}]
            started = time.perf_counter()
            try:
                if request["guarded"]:
                    reply = (await rails.generate_async(messages=messages))["content"]
                else:
                    response = await client.post(f"{url}/chat/completions", json={"model": "main", "messages": messages})
                    reply = response.json()["choices"][0]["message"]["content"]
            except Exception as error:
                reply = f"error: {error}"
            print(json.dumps({"reply": reply, "ms": (time.perf_counter() - started) * 1000}), flush=True)
    if hasattr(rails, "shutdown"):
        await rails.shutdown()


asyncio.run(main(*sys.argv[1:]))
