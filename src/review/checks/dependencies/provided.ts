const words = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

/** Node's own modules, and those that other runtimes provide. */
export const JAVASCRIPT_PROVIDED = words(
  `assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain
  events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl
  stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib bun vscode
  electron k6 meteor`,
);

/** The standard library, what comes with an installer, and what type checkers provide. */
export const PYTHON_PROVIDED = words(
  `abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb
  binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections
  colorsys compileall compression concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes
  curses dataclasses datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno
  faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass gettext
  glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib inspect io ipaddress
  itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap marshal math mimetypes mmap
  modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator
  optparse os ossaudiodev pathlib pdb pickle pickletools pip pipes pkg_resources typing_extensions pkgutil platform plistlib poplib
  posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re
  readline reprlib resource rlcompleter runpy sched secrets select selectors setuptools shelve shlex shutil
  signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat
  statistics string stringprep struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib
  tempfile termios textwrap this threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc
  tty turtle turtledemo types typing unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser
  winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo`,
);

/** Modules whose name is no part of the name of their package, or that a framework always brings along. */
export const PYTHON_PACKAGES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    pil: "pillow",
    cv2: "opencv",
    sklearn: "scikit-learn",
    skimage: "scikit-image",
    bs4: "beautifulsoup",
    crypto: "pycrypto",
    mysqldb: "mysqlclient",
    fitz: "pymupdf",
    bson: "pymongo",
    gridfs: "pymongo",
    "rest-framework": "djangorestframework",
    corsheaders: "django-cors-headers",
    googleapiclient: "google-api-python-client",
    google: "protobuf",
    "mpl-toolkits": "matplotlib",
    win32api: "pywin32",
    win32com: "pywin32",
    botocore: "boto3",
    starlette: "fastapi",
    pydantic: "fastapi",
    werkzeug: "flask",
    jinja2: "flask",
    markupsafe: "flask",
    asgiref: "django",
    urllib3: "requests",
  }),
);
