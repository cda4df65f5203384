# How moot starts Ray. These are the defaults, which also serve when there is no such file.
# moot looks for it in the working directory, then beside config.yaml.

dashboard: true        # on loopback only, behind a token
dashboard_port: 8265   # a free port is taken if this one is in use
object_store_mb: 100

# To join a cluster of your own and place seats on its nodes, see docs/use-a-gpu-or-cluster.md.
# address: 192.0.2.10:6379
# token_file: ~/.ray/auth_token
# placement:
#   Skeptic: big-gpu
