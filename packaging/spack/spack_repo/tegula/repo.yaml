repo:
  namespace: tegula
  api: v2.0
