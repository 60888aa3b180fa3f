"""Schemathesis, against the API's own description."""

import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from foldlens.jobs.leases import Leases
from foldlens.server.app import api_only

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


def test_no_request_gets_a_server_error_or_a_reply_outside_the_schema(client_of, catalog, atlases, outcome):
    client = client_of(writes_a_minute=10**6)
    seen = set()
    everywhere = Leases(catalog, [atlas.manifest.key for atlas in atlases])
    edge = atlases[0].circuits.rows()[0]
    job = outcome("submissions", input="GSAWK")["id"]
    # Half the requests name things that exist, or all would stop at a 404.
    real = {"feature": edge["target"], "source": edge["source"], "target": edge["target"], "protein": "P01542"}
    real |= {"job": job, "submission": job, "name": "protein.tsv"}
    schema = schemathesis.openapi.from_dict(client.app.openapi())
    for operation in sorted(
        (found.ok() for found in schema.get_all_operations()), key=lambda one: one.method == "delete"
    ):
        cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode])

        @settings(max_examples=12, suppress_health_check=list(HealthCheck))
        @given(cases, st.booleans())
        def conforms(case, exists):
            if exists:
                case.path_parameters = {name: real.get(name, value) for name, value in case.path_parameters.items()}
                case.query = {
                    name: value for name, value in (case.query or {}).items() if name not in ("atlas", "parent")
                }
            case.query = {name: value for name, value in (case.query or {}).items() if name != "wait"}
            everywhere.announce()
            reply = case.call(app=client.app, base_url="http://localhost")
            seen.add(reply.status_code)
            case.validate_response(reply, checks=CHECKS)

        conforms()
    assert seen >= {200, 404, 422}


def test_no_two_records_in_the_schema_share_a_name():
    # Pydantic would name both by their modules, and the pages' types would lose them.
    assert [name for name in api_only().openapi()["components"]["schemas"] if "__" in name] == []
