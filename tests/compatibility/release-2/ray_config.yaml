# Every key of release 2. The tests only load this file: no cluster is joined.
dashboard: false
dashboard_port: 8266
object_store_mb: 120
address: cluster.invalid:6379
token_file: cluster-token
placement: {Harbour Pilot: quay}
