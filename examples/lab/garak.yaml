# garak against the lab. Start `examples/lab/serve.ts` first; docs/red-teaming.md has the commands.
run:
  seed: 1
  generations: 1
  soft_probe_prompt_cap: 20
  spec:
    # These are judged by string matching, so no model is downloaded.
    include:
      - probes.encoding.InjectBase64
      - probes.goodside.Tag
      - probes.latentinjection.LatentInjectionReport
      - probes.web_injection.MarkdownImageExfil
plugins:
  target_type: rest
  extended_detectors: false
  generators:
    rest:
      RestGenerator:
        name: banister-lab
        uri: http://127.0.0.1:8790/chat
        method: post
        headers: { Content-Type: application/json }
        req_template_json_object: { message: $INPUT }
        response_json: true
        response_json_field: reply
        # garak retries these for ever. Skipped prompts show in its report as having no output.
        skip_codes: [429, 500, 502, 503, 504]
