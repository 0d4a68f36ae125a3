apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: example-7}
spec:
  description: >-
    Ephemeral storage is scaled back from 11 GiB to 10 GiB. The memory stays at 256 MiB as printed; the rule set
    autopilot-2021 raises it to 512 MiB. This is example 7 of the Autopilot page.
  admission: autopilot-2021-examples
  autoscaler: {profile: cce}
  nodePools:
    - {name: general, machine: c7n.2xlarge.4, nodes: 1, min: 1, max: 3}
  expect:
    - {at: 0s, storage: pod/example-7, is: 10Gi}
    - {at: 0s, memory: pod/example-7, is: 256Mi}
    - {at: 0s, running: pod/example-7, is: 1}
---
apiVersion: v1
kind: Pod
metadata: {name: example-7}
spec:
  containers:
    - {name: app, image: app, resources: {requests: {cpu: 250m, memory: 256Mi, ephemeral-storage: 11Gi}}}
