# For Compose, whose DNS gives one address per replica. The rules expect these two job names.
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [rules.yml]
scrape_configs:
  - job_name: feedwarden
    dns_sd_configs:
      - {names: [worker], type: A, port: 9464}
  - job_name: triton
    dns_sd_configs:
      - {names: [triton], type: A, port: 8002}
