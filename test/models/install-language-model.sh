#!/usr/bin/env bash
# Installs llama.cpp and a small chat model for language-model.test.ts. It needs micromamba, curl and Python with pip.
set -euo pipefail

prefix=${ITSY_LLAMA:-/var/tmp/itsy-llama}
model=https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/12fd25f77366fa6b3b4b768ec3050bf629380bac

[[ -x $prefix/bin/llama-server ]] || micromamba create -y -q -p "$prefix" -c conda-forge 'llama.cpp=*=cpu*'
[[ -f $prefix/model.gguf ]] && exit

download=$(mktemp -d)
trap 'rm -rf "$download"' EXIT
curl -fsSL --retry 3 --output-dir "$download" --remote-name-all \
  "$model"/{config.json,tokenizer.json,tokenizer_config.json,model.safetensors}
python3 -m pip install -q --no-compile --disable-pip-version-check --target "$download/python" gguf==0.19.0
PYTHONPATH=$download/python python3 "$(dirname "$0")/to-gguf.py" "$download" "$prefix/model.partial"
mv "$prefix/model.partial" "$prefix/model.gguf"
