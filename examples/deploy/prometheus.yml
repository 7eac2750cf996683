# Scrapes `rtl metrics --listen` on each GPU host.
global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: rtl
    static_configs:
      - targets: ["node1:9464", "node2:9464"]
