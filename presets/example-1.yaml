apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: example-1}
spec:
  description: >-
    One container under the CPU minimum: 180m becomes 250m. No pod gets less than a quarter of a core. This is
    example 1 of the Autopilot page.
  admission: autopilot-2021
  autoscaler: {profile: cce}
  nodePools:
    - {name: general, machine: c7n.2xlarge.4, nodes: 1, min: 1, max: 3}
  expect:
    - {at: 0s, cpu: pod/example-1, is: 250m}
    - {at: 0s, memory: pod/example-1, is: 512Mi}
    - {at: 0s, running: pod/example-1, is: 1}
---
apiVersion: v1
kind: Pod
metadata: {name: example-1}
spec:
  containers:
    - {name: app, image: app, resources: {requests: {cpu: 180m, memory: 512Mi, ephemeral-storage: 10Mi}}}
