#!/usr/bin/env bash
# Adds the k-NN plugin to conda-forge's OpenSearch 3.5 in this prefix. OpenSearch's own distributions have it already.
set -euo pipefail

plugin=$1/libexec/opensearch/plugins/opensearch-knn
[[ -d $plugin ]] && exit

zip=$(mktemp)
trap 'rm -f "$zip"' EXIT
path=org/opensearch/plugin/opensearch-knn/3.5.0.0/opensearch-knn-3.5.0.0.zip
curl -fsSL --retry 3 -o "$zip" "https://repo.maven.apache.org/maven2/$path"
sha256sum --check --quiet <<<"99fdf3ac9ef95974e276298b83a58532bf21ba13bd5fd96a4b59465b7e613309  $zip"
python3 -m zipfile --extract "$zip" "$plugin"
