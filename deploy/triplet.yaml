# No cache of tiles: each one is cut from a source that Scribe has just allowed this caller to read.
server:
  listen: ":8080"
  public_base_url: "${PUBLIC_URL}"
iiif:
  allowed_origins: ["*"]
  image:
    enabled: true
    prefix: /iiif/3
    max_output_pixels: 100000000
  presentation:
    enabled: true
    prefix: /presentation/v3
    root: /var/lib/triplet/presentation
    write_enabled: true
    write_token: "${TRIPLET_TOKEN}"
sources:
  default: http
  http:
    allowed_origins: ["${PUBLIC_URL}"]
    # Scribe decides who may see a private image, by the caller's own cookie or key.
    forward_auth_headers: true
    # The public name may lead to this machine's own address.
    allow_private_hosts: true
    max_bytes: 104857600
