# Every key of release 2. The tests only load this file: nothing that it names is contacted.
bench: harbour
rounds: 3
vault: owners-vault
vault_folder: Research
hold_hours: 24
answer_minutes: 30
recheck_days: 90
models:
  own: http://model.invalid/v1#own
  served:
    source: http://model.invalid/v1#served
    name: Served
    family: gemma
    context: 8192
    size_gb: 2.5
    draft: lookup
    gpu_layers: 20
    api_key_variable: MODEL_KEY
    slots: 2
benches:
  harbour:
    description: For questions about ships.
    notice: The pilot speaks first.
    seats:
      - Harbour Pilot
      - {role: Analyst, name: Second Analyst, model: own}
      - Skeptic
      - Editor
    if_called_for: [Legal Reviewer]
    models: [served]
    format: memo
    post_tokens: 300
    thinking_tokens: 500
    evidence_characters: 6000
    lookups: 1
    steps: 6
    research_minutes: 5
    guided: true
engine:
  threads: 2
  memory_gb: 6
  max_parallel: 2
  max_loaded: 1
  state_cache_gb: 0
  idle_minutes: 10
  stall_seconds: 300
web:
  contact: owner@example.org
  user_agent: harbour-office/1.0
  second_user_agent: ""
  max_megabytes: 10
  max_redirects: 5
  connect_seconds: 3
  page_seconds: 15
  search_seconds: 6
  results: 2
  since: 2y
  until: 2030-01-01
  sites: [harbour.invalid]
  avoid_sites: [gossip.invalid]
  primary_sites: [survey.invalid]
  duckduckgo: {enabled: false, address: "https://duckduckgo.invalid/html"}
  tavily: {enabled: false, address: "https://tavily.invalid/search", api_key_variable: TAVILY_KEY}
  brave: {enabled: false, address: "https://brave.invalid/search", api_key_variable: BRAVE_KEY}
  wikipedia: {enabled: false, address: "https://{language}.wikipedia.invalid/w/api.php"}
  arxiv: {enabled: false, address: "https://arxiv.invalid/api/query"}
  crossref: {enabled: false, address: "https://crossref.invalid/works"}
  europepmc: {enabled: false, address: "https://europepmc.invalid/search"}
  stackexchange: {enabled: false, address: "https://stackexchange.invalid/2.3", site: serverfault}
  searxng: {enabled: false, address: "http://searxng.invalid"}
  kiwix: {enabled: false, address: "http://kiwix.invalid", books: [wikipedia_en_all]}
notes:
  folders: [owners-notes]
  excluded_folders: [Journal, Work/HR, "Archive*"]
  excluded_tags: [private]
  largest_note_mb: 1.5
  embedded_passages_per_file: 500
  embedding_model: ""
  unrelated_similarity: 0.5
  reranker: ""
  reranker_languages: [en, de]
  reader: ""
  reader_languages: [en, de]
  multilingual_reader: ""
checker:
  model: ./checker
  page_model: ./page-checker
  multilingual_model: ""
  languages: []
  threshold: 0.6
  conflict_threshold: 0.9
zulip:
  zuliprc: zuliprc
  intake: questions
  owners: [owner@example.org, 12]
  stream_per_thread: false
  progress_seconds: 20
