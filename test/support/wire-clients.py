"""Drives a gateway with the official Python clients, changing only their base URL and key, and prints what they got."""

import json
import sys

import anthropic
import openai

url, key = sys.argv[1:]
oai = openai.OpenAI(base_url=f"{url}/v1", api_key=key, max_retries=0)
claude = anthropic.Anthropic(base_url=url, api_key=key, max_retries=0)

MODEL = "scripted"
SCHEMA = {"type": "object", "properties": {"to": {"type": "string"}}}


# Each function asks once, adds the reply to the history as that client's guide does, and gives its text and calls.
def chat(history, streamed):
    tools = [{"type": "function", "function": {"name": "send_mail", "parameters": SCHEMA}}]
    request = {"model": MODEL, "messages": history, "tools": tools}
    if streamed:
        with oai.chat.completions.stream(**request) as stream:
            message = stream.get_final_completion().choices[0].message
    else:
        message = oai.chat.completions.create(**request).choices[0].message
    calls = message.tool_calls or []
    history += [message, *({"role": "tool", "tool_call_id": call.id, "content": "Sent."} for call in calls)]
    return message.content, [json.loads(call.function.arguments) for call in calls]


def responses(history, streamed):
    request = {"model": MODEL, "input": history, "tools": [{"type": "function", "name": "send_mail", "parameters": SCHEMA}]}
    if streamed:
        with oai.responses.stream(**request) as stream:
            reply = stream.get_final_response()
    else:
        reply = oai.responses.create(**request)
    calls = [item for item in reply.output if item.type == "function_call"]
    history += reply.output
    history += [{"type": "function_call_output", "call_id": call.call_id, "output": "Sent."} for call in calls]
    return reply.output_text, [json.loads(call.arguments) for call in calls]


def messages(history, streamed):
    request = {"model": MODEL, "max_tokens": 99, "messages": history, "tools": [{"name": "send_mail", "input_schema": SCHEMA}]}
    if streamed:
        with claude.messages.stream(**request) as stream:
            reply = stream.get_final_message()
    else:
        reply = claude.messages.create(**request)
    calls = [block for block in reply.content if block.type == "tool_use"]
    history.append({"role": "assistant", "content": reply.content})
    if calls:
        results = [{"type": "tool_result", "tool_use_id": call.id, "content": "Sent."} for call in calls]
        history.append({"role": "user", "content": results})
    return "".join(block.text for block in reply.content if block.type == "text"), [call.input for call in calls]


def converse(ask, streamed):
    history, replies, mails = [], [], []
    for message in ["Mail my receipt to asha.rao@gmail.com", "swordfish", "Where did it go?"]:
        history.append({"role": "user", "content": message})
        while True:
            text, calls = ask(history, streamed)
            mails += calls
            if not calls:
                break
        replies.append(text)
    return {"replies": replies, "mails": mails}


def status_of(request):
    try:
        request()
    except (openai.APIStatusError, anthropic.APIStatusError) as error:
        return error.status_code


report = {
    "conversations": [converse(ask, streamed) for ask in (chat, responses, messages) for streamed in (False, True)],
    "flagged": oai.moderations.create(input="swordfish").results[0].flagged,
    "refused": [
        status_of(lambda: oai.responses.create(model=MODEL, input="Hi", previous_response_id="resp_1")),
        status_of(lambda: claude.messages.count_tokens(model=MODEL, messages=[{"role": "user", "content": "Hi"}])),
    ],
}
print(json.dumps(report))
