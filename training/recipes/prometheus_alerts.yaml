name: prometheus_alerts
source: Awesome Prometheus alerts, github.com/samber/awesome-prometheus-alerts
authors: Samuel Berthe and contributors
licence: CC BY 4.0
preparation: One row per alert rule, with its group; severity as 0, 1 or 2.
tasks:
  severity:
    table: prometheus_alerts.jsonl
    state: [alert, description]
    label: severity
    max_characters: 1100
    cap: 200
    range: [0, 2]
    score:
    - ask: How severe is the alert?
      levels: [info, warning, critical]
    - ask: What should on-call do?
      levels: ['nothing: for the record', look at it in working hours, act at once]
  team:
    table: prometheus_alerts.jsonl
    state: [alert, description]
    label: area
    max_characters: 1100
    cap: 100
    where:
      area:
      - CI/CD
      - Cloud providers
      - Data engineering
      - Databases
      - Message brokers
      - Network and security
      - Observability
      - Orchestrators
      - Proxies, load balancers and service meshes
      - Runtimes
      - Storage
    choice: ['Which team owns this alert?']
