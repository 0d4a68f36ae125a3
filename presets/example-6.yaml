apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: example-6}
spec:
  description: >-
    The CPU minimum raises the memory too: 50 MiB becomes 256 MiB. The page's own table has a minimum of 512 MiB,
    which the example ignores; the rule set autopilot-2021 applies it. This is example 6 of the Autopilot page.
  admission: autopilot-2021-examples
  autoscaler: {profile: cce}
  nodePools:
    - {name: general, machine: c7n.2xlarge.4, nodes: 1, min: 1, max: 3}
  expect:
    - {at: 0s, cpu: pod/example-6, is: 250m}
    - {at: 0s, memory: pod/example-6, is: 256Mi}
    - {at: 0s, running: pod/example-6, is: 1}
---
apiVersion: v1
kind: Pod
metadata: {name: example-6}
spec:
  containers:
    - {name: app, image: app, resources: {requests: {cpu: 100m, memory: 50Mi, ephemeral-storage: 10Mi}}}
