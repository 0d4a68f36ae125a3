apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: shop}
spec:
  description: >-
    Twelve small services, and what Autopilot bills for them. They ask for 1550m in all and are admitted with 3250m.
    Eleven are under the minimum, so only search gets cheaper when it is trimmed.
  admission: autopilot-2021
  autoscaler: {profile: autopilot}
  expect:
    - {at: 0s, cpu: deployment/mailer, is: 250m}
    - {at: 0s, cpu: deployment/thumbnails, is: 250m}
    - {at: 0s, cpu: deployment/search, is: 500m}
    - {at: 0s, monthly: all, is: 128.35}
    - {at: 5m, pending: all, is: 0}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: storefront}
spec:
  selector: {matchLabels: {app: storefront}}
  template:
    metadata: {labels: {app: storefront}}
    spec:
      containers: [{name: storefront, image: storefront, resources: {requests: {cpu: 150m, memory: 192Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: accounts}
spec:
  selector: {matchLabels: {app: accounts}}
  template:
    metadata: {labels: {app: accounts}}
    spec:
      containers: [{name: accounts, image: accounts, resources: {requests: {cpu: 80m, memory: 96Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: basket}
spec:
  selector: {matchLabels: {app: basket}}
  template:
    metadata: {labels: {app: basket}}
    spec:
      containers: [{name: basket, image: basket, resources: {requests: {cpu: 120m, memory: 128Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: catalog}
spec:
  selector: {matchLabels: {app: catalog}}
  template:
    metadata: {labels: {app: catalog}}
    spec:
      containers: [{name: catalog, image: catalog, resources: {requests: {cpu: 200m, memory: 256Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: invoices}
spec:
  selector: {matchLabels: {app: invoices}}
  template:
    metadata: {labels: {app: invoices}}
    spec:
      containers: [{name: invoices, image: invoices, resources: {requests: {cpu: 40m, memory: 64Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: mailer}
spec:
  selector: {matchLabels: {app: mailer}}
  template:
    metadata: {labels: {app: mailer}}
    spec:
      containers: [{name: mailer, image: mailer, resources: {requests: {cpu: 25m, memory: 48Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: orders}
spec:
  selector: {matchLabels: {app: orders}}
  template:
    metadata: {labels: {app: orders}}
    spec:
      containers: [{name: orders, image: orders, resources: {requests: {cpu: 180m, memory: 160Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: payments}
spec:
  selector: {matchLabels: {app: payments}}
  template:
    metadata: {labels: {app: payments}}
    spec:
      containers: [{name: payments, image: payments, resources: {requests: {cpu: 100m, memory: 128Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: reviews}
spec:
  selector: {matchLabels: {app: reviews}}
  template:
    metadata: {labels: {app: reviews}}
    spec:
      containers: [{name: reviews, image: reviews, resources: {requests: {cpu: 60m, memory: 80Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: search}
spec:
  selector: {matchLabels: {app: search}}
  template:
    metadata: {labels: {app: search}}
    spec:
      containers: [{name: search, image: search, resources: {requests: {cpu: 280m, memory: 224Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: stock}
spec:
  selector: {matchLabels: {app: stock}}
  template:
    metadata: {labels: {app: stock}}
    spec:
      containers: [{name: stock, image: stock, resources: {requests: {cpu: 75m, memory: 96Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: thumbnails}
spec:
  selector: {matchLabels: {app: thumbnails}}
  template:
    metadata: {labels: {app: thumbnails}}
    spec:
      containers: [{name: thumbnails, image: thumbnails, resources: {requests: {cpu: 240m, memory: 200Mi}}}]
