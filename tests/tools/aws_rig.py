"""usage: aws_rig.py PORT KEY_ID SECRET

moto's server on loopback, behind a layer that records each request, has botocore judge it, and injects
faults. Tests control it by POST /_rig/NAME; tests/support/aws.h describes the calls.
"""
import io
import json
import logging
import os
import re
import socket
import sys
import threading
from functools import cache
from urllib.parse import parse_qs, unquote, urlsplit

import boto3
import botocore.session
from botocore.auth import S3SigV4Auth, SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from botocore.validate import ParamValidator
from moto.moto_api._internal.models import moto_api_backend
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server
from werkzeug.wrappers import Request, Response

PORT, KEY_ID, SECRET = int(sys.argv[1]), sys.argv[2], sys.argv[3]
OWN_CALL = 'flintop-rig'
AUTHORIZATION = re.compile(r'Credential=(\w+)/\d+/([\w-]+)/([\w-]+)/.*Headers=([^,]+), Signature=(\w+)')

moto = DomainDispatcherApplication(create_backend_app)
lock = threading.Lock()
recorded: list[dict] = []
faults: list[dict] = []


@cache
def model_of(service):
    return botocore.session.get_session().get_service_model(service)


@cache
def client_of(service):
    config = botocore.config.Config(user_agent=OWN_CALL, retries={'total_max_attempts': 1}, proxies={})
    return boto3.client(service, 'us-east-1', endpoint_url=f'http://127.0.0.1:{PORT}', config=config,
                        aws_access_key_id=KEY_ID, aws_secret_access_key=SECRET)


def from_text(shape, values):
    """A member's value, from a query, form, path or header."""
    if shape.type_name == 'list':
        return [from_text(shape.member, [value]) for value in values]
    if shape.type_name in ('integer', 'long') and values[0].isdigit():
        return int(values[0])
    return values[0] == 'true' if shape.type_name == 'boolean' else values[0]


def match_rest(operation, method, path, query, headers):
    """The parameters outside the body and how well they fit, or None if it is another operation."""
    template, _, fixed = operation.http['requestUri'].partition('?')
    pattern = re.sub(r'\{(\w+)(\+?)\}', lambda m: f'(?P<{m[1]}>{".+" if m[2] else "[^/]+"})', template)
    found = re.fullmatch(pattern + '/?', path)
    required = parse_qs(fixed, keep_blank_values=True)
    if operation.http['method'] != method or not found or any(query.get(k) != v for k, v in required.items()):
        return None
    places = {'uri': {name: [unquote(value)] for name, value in found.groupdict().items()},
              'querystring': {name: values for name, values in query.items() if name not in required},
              'header': {name: [value] for name, value in headers.items()}}
    params = {}
    for name, shape in operation.input_shape.members.items() if operation.input_shape else ():
        place, key = shape.serialization.get('location'), shape.serialization.get('name', name)
        values = places.get(place, {}).pop(key.lower() if place == 'header' else key, None)
        if values:
            params[name] = from_text(shape, values)
        elif place in places and name in operation.input_shape.required_members:
            return None
    params.update({f'?{name}': values for name, values in places['querystring'].items()})
    return (len(required), len(template)), params


def read_call(model, method, target, headers, body):
    """Undoes the service's protocol: gives the operation and its parameters."""
    if model.protocol == 'json':
        prefix, _, name = headers['x-amz-target'].rpartition('.')
        assert prefix == model.metadata['targetPrefix'], f'the target {prefix}'
        assert headers['content-type'] == f'application/x-amz-json-{model.metadata["jsonVersion"]}'
        return model.operation_model(name), json.loads(body)
    if model.protocol == 'query':
        form = parse_qs(body.decode())
        operation = model.operation_model(form.pop('Action')[0])
        assert form.pop('Version') == [model.api_version], 'the version'
        members = operation.input_shape.members
        return operation, {k: from_text(members[k], v) if k in members else v for k, v in form.items()}
    parts = urlsplit(target)
    query = parse_qs(parts.query, keep_blank_values=True)
    fits = [(fit, operation) for operation in map(model.operation_model, model.operation_names)
            if (fit := match_rest(operation, method, parts.path, query, headers))]
    assert fits, f'no operation is {method} {target}'
    (_, params), operation = max(fits, key=lambda pair: pair[0][0])
    if model.protocol == 'rest-json' and body:
        params.update(json.loads(body))
    return operation, params


def broken_limits(shape, value, name):
    """botocore's validator leaves choices, patterns and upper limits to the server."""
    if shape.type_name == 'structure':
        for key, member in value.items():
            yield from broken_limits(shape.members[key], member, f'{name}.{key}')
    elif shape.type_name == 'list':
        for item in value:
            yield from broken_limits(shape.member, item, name)
    elif shape.type_name == 'map':
        for key, item in value.items():
            yield from broken_limits(shape.key, key, name)
            yield from broken_limits(shape.value, item, f'{name}.{key}')
    size = len(value) if isinstance(value, (str, list, dict)) else value
    if 'max' in shape.metadata and size > shape.metadata['max']:
        yield f'{name} is over its limit'
    if shape.metadata.get('enum') and value not in shape.metadata['enum']:
        yield f'{name} is not one of the choices'
    pattern = shape.metadata.get('pattern', '')
    # Python lacks Java's classes of Unicode characters.
    if pattern and not re.search(r'\\[pPu]', pattern) and not re.fullmatch(pattern, value):
        yield f'{name} does not match {pattern}'


def is_well_signed(signing, method, target, headers, body):
    _, region, service, names, signature = signing.groups()
    request = AWSRequest(method, f'http://{headers["host"]}{target}',
                         {name: headers[name] for name in names.split(';')}, body)
    request.context['timestamp'] = headers['x-amz-date']
    signer = (S3SigV4Auth if service == 's3' else SigV4Auth)(Credentials(KEY_ID, SECRET), service, region)
    expected = signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request)
    unsigned = [name for name in headers if name.startswith('x-amz-') and name not in names.split(';')]
    return expected == signature and not unsigned


def judge(service, method, target, headers, body):
    signing = AUTHORIZATION.search(headers.get('authorization', ''))
    service = service or (signing[3] if signing else 'sts')
    verdict = {'service': service, 'key_id': signing and signing[1], 'problems': []}
    try:
        operation, params = read_call(model_of(service), method, target, headers, body)
    except Exception as error:
        return verdict | {'operation': None, 'problems': [f'{method} {target}: {error!r}']}
    if operation.input_shape:
        report = ParamValidator().validate(params, operation.input_shape)
        verdict['problems'] += ([report.generate_report()] if report.has_errors()
                                else broken_limits(operation.input_shape, params, operation.name))
    if not signing and operation.auth_type != 'none':
        verdict['problems'].append('it is not signed')
    if signing and signing[1] == KEY_ID and not is_well_signed(signing, method, target, headers, body):
        verdict['problems'].append('the signature is wrong')
    return verdict | {'operation': operation.name, 'params': params}


def rig_reset(_):
    recorded.clear()
    faults.clear()
    moto_api_backend.reset()


def rig_call(given):
    result = getattr(client_of(given['service']), botocore.xform_name(given['operation']))(**given['params'])
    return {key: value.read().decode() if hasattr(value, 'read') else value for key, value in result.items()}


def rig_check(given):
    head, _, body = given['request'].partition('\r\n\r\n')
    first, *lines = head.split('\r\n')
    headers = {name.lower(): value.strip() for name, value in (line.split(':', 1) for line in lines)}
    method, target, _ = first.split()
    return judge(given['service'], method, target, headers, body.encode())


def rig_credentials(given):
    """In a child, since botocore reads the process's environment."""
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.environ.clear()
            os.environ.update(given['environment'])
            if 'AWS_REGION' in os.environ:  # the AWS CLI reads it, and botocore alone does not
                os.environ['AWS_DEFAULT_REGION'] = os.environ['AWS_REGION']
            session = botocore.session.Session(profile=given['profile'])
            session.register_component('data_loader', client_of('sts')._loader)
            sso_cache = os.path.expanduser('~/.aws/sso/cache')
            botocore.credentials.SSOProvider._SSO_TOKEN_CACHE_DIR = sso_cache
            botocore.tokens.SSOTokenProvider._SSO_TOKEN_CACHE_DIR = sso_cache
            found = session.get_credentials()
            answer = {'key_id': found.access_key, 'method': found.method} if found else {'error': 'none'}
        except Exception as error:
            answer = {'error': repr(error)}
        os.write(writing, json.dumps(answer).encode())
        os._exit(0)
    os.close(writing)
    with io.open(reading) as pipe:
        answer = json.load(pipe)
    os.waitpid(child, 0)
    return answer


CONTROLS = {'reset': rig_reset, 'call': rig_call, 'check': rig_check, 'credentials': rig_credentials,
            'fail': faults.append, 'requests': lambda _: recorded}


def control(request):
    try:
        answer = {'result': CONTROLS[request.path.removeprefix('/_rig/')](json.loads(request.get_data()))}
    except Exception as error:
        answer = {'failure': repr(error)}
    return Response(json.dumps(answer, default=str), content_type='application/json')


def error_reply(service, status, code):
    if model_of(service).protocol in ('query', 'rest-xml'):
        error = f'<Error><Code>{code}</Code><Message>Injected</Message></Error>'
        return Response(error if service == 's3' else f'<ErrorResponse>{error}</ErrorResponse>', status)
    return Response(json.dumps({'__type': code, 'message': 'Injected'}), status, {'x-amzn-ErrorType': code})


def serve(environ, start_response):
    request = Request(environ)
    if request.path.startswith('/_rig/'):
        return control(request)(environ, start_response)
    if OWN_CALL in request.user_agent.string:
        return moto(environ, start_response)
    body = request.get_data()
    environ['wsgi.input'] = io.BytesIO(body)
    headers = {name.lower(): value for name, value in request.headers}
    with lock:
        verdict = judge(None, request.method, environ['RAW_URI'], headers, body)
        recorded.append(verdict)
        fault = next((f for f in faults if f['operation'] == verdict['operation'] and f['times'] > 0), None)
        if fault:
            fault['times'] -= 1
    if not fault:
        return moto(environ, start_response)
    if fault['status']:
        return error_reply(verdict['service'], fault['status'], fault['code'])(environ, start_response)
    reply = moto(environ, start_response)
    environ['werkzeug.socket'].shutdown(socket.SHUT_RDWR)
    return reply


logging.getLogger('werkzeug').setLevel(logging.ERROR)
make_server('127.0.0.1', PORT, serve, threaded=True).serve_forever()
