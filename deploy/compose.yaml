# A team's llama-server. docs/engines.md says how to fill the volume and how editors connect.
name: infill

services:
  llama-server:
    image: ${LLAMA_IMAGE:-ghcr.io/ggml-org/llama.cpp:server}
    restart: unless-stopped
    # Four typists with 4,096 tokens each. /slots would show one user's activity to the others.
    # With several slots, a raised --slot-prompt-similarity sends a growing prompt from slot to slot.
    command: >-
      --model /models/${MODEL:?Set MODEL to the name of a GGUF file in the volume}
      --host 0.0.0.0 --port 8080
      --parallel 4 --ctx-size 16384 --batch-size ${BATCH:-32}
      --cache-ram 2048 --swa-full --no-slots --no-webui
    ports:
      # Plain HTTP, so only on loopback: reach it through an SSH tunnel or a TLS proxy.
      - 127.0.0.1:${PORT:-8080}:8080
    environment:
      LLAMA_API_KEY: ${INFILL_API_KEY:?Set INFILL_API_KEY to the key that editors will send}
    volumes:
      - models:/models:ro

volumes:
  models:
    name: infill-models
