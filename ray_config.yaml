# How moot starts Ray, with the defaults. Put your own copy beside config.yaml.
# One in the working directory goes before that, once you have allowed it with `moot trust`.

# dashboard: true        # on loopback only, behind a token
# dashboard_port: 8265   # a free port is taken if this one is in use
# object_store_mb: 100

# To join a cluster of your own and place seats on its nodes, see docs/use-a-gpu-or-cluster.md.
# address: 192.0.2.10:6379
# token_file: ~/.ray/auth_token
# placement:
#   Skeptic: big-gpu
