# Prices as version 1 writes them. Every later release must read this file unchanged.
apiVersion: autopilot-sandbox/v1
kind: Prices
spec:
  source: our contract of 2026
  pods:
    general-purpose: {cpu: 0.04, gib: 0.005}
    general-purpose spot:
      cpu: 0.01
      gib: 0.001
  storageGib: 0.0002
  families:
    e2: {cpu: 0.02, gib: 0.003}
  machines:
    c7n.xlarge.4: 0.25
  standIn: {cpu: 0.03, gib: 0.004}
