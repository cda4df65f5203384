# The built-in models and benches. A `models:` or `benches:` entry in config.yaml has this form,
# and replaces the entry of the same name here.
models:
  smollm3-3b: {source: "HuggingFaceTB/SmolLM3-3B:Q4_K_M", name: SmolLM3-3B, size_gb: 6.2}
  smollm2-1.7b: {source: "HuggingFaceTB/SmolLM2-1.7B-Instruct:Q4_0", name: SmolLM2-1.7B, context: 5120, size_gb: 3.4}

  qwen3.5-4b: {source: "unsloth/Qwen3.5-4B-GGUF:Q4_K_M", size_gb: 3}
  gemma-e2b: {source: "unsloth/gemma-4-E2B-it-GGUF:Q4_K_M", size_gb: 4.1}
  granite-micro: {source: "ibm-granite/granite-4.0-micro-GGUF:Q4_K_M", size_gb: 2.1}
  phi-4-mini: {source: "unsloth/Phi-4-mini-instruct-GGUF:Q4_K_M", size_gb: 2.5}
  ministral-3b: {source: "mistralai/Ministral-3-3B-Instruct-2512-GGUF:Q4_K_M", size_gb: 3}

  gemma-26b: {source: "unsloth/gemma-4-26B-A4B-it-GGUF:Q4_K_M", context: 32768, size_gb: 18.1}
  gemma-31b: {source: "unsloth/gemma-4-31B-it-GGUF:Q4_K_M", context: 32768, size_gb: 19.5}
  nemotron-omni: {source: "unsloth/NVIDIA-Nemotron-3-Nano-Omni-30B-A3B-Reasoning-GGUF:Q4_K_M", context: 32768, size_gb: 23.9}
  glm-flash: {source: "unsloth/GLM-4.7-Flash-GGUF:Q4_K_XL", context: 32768, size_gb: 17.5}
  qwen3.6: {source: "unsloth/Qwen3.6-35B-A3B-GGUF:Q4_K_XL", context: 32768, size_gb: 23.3}
  qwen3.8: {source: "unsloth/Qwen3.8-27B-GGUF:Q4_K_XL", context: 32768, size_gb: 18.8}
  # Muse's own DFlash drafter runs only inside llama-server, so it drafts by prompt lookup here.
  muse-glimmer: {source: "meta-models/Muse-Glimmer-30B-GGUF:Q4_K_M", context: 32768, size_gb: 17, draft: lookup}
  gpt-oss-120b: {source: "ggml-org/gpt-oss-120b-GGUF:mxfp4", context: 32768, size_gb: 63.4}

benches:
  starter:
    description: Every seat on one small model. For a first try.
    notice: >-
      The starter bench is for a first try. All its seats share one small model, so they make
      the same mistakes: read the quotations, not only the conclusion.
    seats: [Analyst, Pragmatist, Explorer, Investigator, Skeptic, Editor]
    models: [smollm3-3b]
    judge: encoder
    post_tokens: 120
    thinking_tokens: 0
    evidence_characters: 2400
    actions: 0

  small:
    description: Five families of small models, for a machine with 16 GB.
    seats:
      - {role: Analyst, model: gemma-e2b}
      - {role: Pragmatist, model: granite-micro}
      - {role: Explorer, model: phi-4-mini}
      - {role: Investigator, model: ministral-3b}
      - {role: Skeptic, model: qwen3.5-4b}
      - {role: Editor, model: gemma-e2b}

  fast:
    description: Large models with few active parameters, for 48 GB.
    seats:
      - {role: Analyst, model: gemma-26b}
      - {role: Pragmatist, model: nemotron-omni}
      - {role: Explorer, model: glm-flash}
      - {role: Investigator, model: qwen3.8}
      - {role: Skeptic, model: qwen3.6}
      - {role: Editor, model: gemma-26b}
    post_tokens: 1200
    thinking_tokens: 2000
    evidence_characters: 20000
    steps: 24
    research_minutes: 30

  deep:
    description: The strongest and slowest models, for 96 GB.
    seats:
      - {role: Scholar, model: gemma-31b}
      - {role: Theorist, model: muse-glimmer}
      - {role: Empiricist, model: qwen3.8}
      - {role: Polymath, model: gpt-oss-120b}
      - {role: Skeptic, model: qwen3.6}
      - {role: Editor, model: gemma-26b}
    post_tokens: 1500
    thinking_tokens: 4000
    evidence_characters: 24000
    actions: 40
    steps: 30
    research_minutes: 60

  product:
    description: A product decision as a memo, on the default bench's models.
    seats: [Source Scout, Competitor Analyst, Legal Reviewer, Demand Researcher, Skeptic, Editor]
    if_called_for: [Game Designer, Token-Economy Analyst]
    format: memo

  quick:
    description: One seat that gathers and answers, on the default bench's editor's model.
    notice: One seat plans, answers and grades its own answer. No critic attacks it.
    seats: [Editor]
    thinking_tokens: 0

  auto:
    description: The roles whose descriptions fit the question, on the default bench's models.
    seats: [Skeptic, Editor]
    if_called_for: ["*"]
