# Installs and starts what the service tests need, and exports where it is. Sourced from the project's root.
tools="${XDG_CACHE_HOME:-$HOME/.cache}/banister-ci"
mkdir -p "$tools"

# once NAME FUNCTION: fills $tools/NAME, unless an earlier run finished doing so.
once() {
  [ -e "$tools/$1.done" ] && return
  rm -rf "${tools:?}/$1"
  "$2" "$tools/$1"
  touch "$tools/$1.done"
}

conda_forge() { micromamba create -q -y -p "$1" -c conda-forge "${@:2}"; }

# npm will not add a project's own optional peer without saving it.
transformers() { mkdir -p "$1" && ONNXRUNTIME_NODE_INSTALL=skip npm install --prefix "$1" @huggingface/transformers@4; }

node_22() { conda_forge "$1" 'nodejs=22'; }

ai_sdk_7() {
  mkdir -p "$1"
  PATH="$tools/node-22/bin:$PATH" npm_config_nodedir="$tools/node-22" \
    npm install --prefix "$1" ai@7 @ai-sdk/openai@4 better-sqlite3@12 zod@4
}

ollama_server() { conda_forge "$1" 'ollama=*=cpu*'; }

python_clients() {
  python3 -m venv "$1"
  "$1/bin/pip" install -q openai anthropic
}

exporter() {
  conda_forge "$1" 'python=3.11' pip pytorch-cpu
  "$1/bin/python" -m pip install -q 'transformers<5' onnx onnxruntime onnxscript sentencepiece
}

onnx_models() {
  once exporter exporter
  "$tools/exporter/bin/python" test/support/export-onnx.py "$1"
}

chat_weights() {
  local file
  for file in config.json generation_config.json model.safetensors tokenizer.json tokenizer_config.json special_tokens_map.json; do
    curl -fsSL --retry 3 --create-dirs -o "$1/$file" "https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main/$file"
  done
}

if ! command -v chromium >/dev/null || [ ! -d /usr/lib/postgresql ] || [ ! -x /usr/sbin/pgbouncer ] || ! id postgres >/dev/null 2>&1; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium postgresql pgbouncer
fi
once transformers transformers
ln -sfn "$tools/transformers/node_modules/@huggingface/transformers" node_modules/@huggingface/transformers
once node-22 node_22
once ai-sdk-7 ai_sdk_7
once python-clients python_clients
once onnx-models onnx_models
once ollama ollama_server
once chat-weights chat_weights

export BANISTER_TEST_NODE22="$tools/node-22/bin/node"
export BANISTER_TEST_AI7="$tools/ai-sdk-7"
export BANISTER_TEST_PYTHON="$tools/python-clients/bin/python"
export BANISTER_TEST_MODELS="$tools/onnx-models"
export BANISTER_TEST_OLLAMA_URL=http://127.0.0.1:11634

ollama=(env HOME="$tools/ollama" OLLAMA_HOST="$BANISTER_TEST_OLLAMA_URL" OLLAMA_NO_CLOUD=1 "$tools/ollama/bin/ollama")
"${ollama[@]}" serve >"$tools/ollama.log" 2>&1 &
trap "kill $!" EXIT
curl -fs --retry 30 --retry-delay 1 --retry-connrefused -o /dev/null "$BANISTER_TEST_OLLAMA_URL"
cp .ci/Modelfile "$tools/chat-weights/"
(cd "$tools/chat-weights" && "${ollama[@]}" create smollm2 >>"$tools/ollama.log" 2>&1)
