apiVersion: 1
providers:
  - name: feedwarden
    folder: Feedwarden
    type: file
    options:
      path: /etc/feedwarden/dashboards
