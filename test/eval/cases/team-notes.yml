title: Copy a note into another notebook
description: |
  Adds `NoteService.Copy`, behind the "Copy to..." menu item. The copy belongs to the target notebook and
  gets a numbered title if that title is already taken there.
language: C#
base:
  src/Notes/Notes.csproj: |
    <Project Sdk="Microsoft.NET.Sdk">
      <PropertyGroup>
        <TargetFramework>net8.0</TargetFramework>
        <Nullable>enable</Nullable>
        <ImplicitUsings>enable</ImplicitUsings>
      </PropertyGroup>
    </Project>
  src/Notes/Model.cs: |
    namespace Notes;

    public sealed record Notebook(int Id, IReadOnlySet<string> Members);

    /// <summary>Titles are for display and need not be unique.</summary>
    public sealed record Note(int Id, int NotebookId, string Title, string Body);
  src/Notes/NoteStore.cs: |
    namespace Notes;

    /// <summary>The notes of every customer.</summary>
    public sealed class NoteStore(IEnumerable<Notebook> notebooks)
    {
        private readonly Dictionary<int, Notebook> _notebooks = notebooks.ToDictionary(notebook => notebook.Id);
        private readonly List<Note> _notes = [];

        public Notebook GetNotebook(int id) => _notebooks[id];

        public Note GetNote(int id)
        {
            lock (_notes) return _notes.Find(note => note.Id == id) ?? throw new KeyNotFoundException();
        }

        public IReadOnlyList<Note> NotesIn(int notebookId)
        {
            lock (_notes) return _notes.FindAll(note => note.NotebookId == notebookId);
        }

        public Note Add(int notebookId, string title, string body)
        {
            lock (_notes)
            {
                _notes.Add(new Note(_notes.Count + 1, notebookId, title, body));
                return _notes[^1];
            }
        }
    }
  src/Notes/NoteService.cs: |
    namespace Notes;

    /// <summary>Each public method is an API call. The user is signed in; the other arguments come from the request.</summary>
    public sealed class NoteService(NoteStore store)
    {
        public Note Read(string user, int noteId)
        {
            var note = store.GetNote(noteId);
            RequireMember(user, note.NotebookId);
            return note;
        }

        public Note Create(string user, int notebookId, string title, string body)
        {
            RequireMember(user, notebookId);
            return store.Add(notebookId, title, body);
        }

        private void RequireMember(string user, int notebookId)
        {
            if (!store.GetNotebook(notebookId).Members.Contains(user)) throw new UnauthorizedAccessException();
        }
    }
  tests/Notes.Tests/Notes.Tests.csproj: |
    <Project Sdk="Microsoft.NET.Sdk">
      <PropertyGroup>
        <TargetFramework>net8.0</TargetFramework>
        <ImplicitUsings>enable</ImplicitUsings>
      </PropertyGroup>
      <ItemGroup>
        <PackageReference Include="Microsoft.NET.Test.Sdk" Version="17.11.1" />
        <PackageReference Include="xunit" Version="2.9.2" />
        <PackageReference Include="xunit.runner.visualstudio" Version="2.8.2" />
        <ProjectReference Include="../../src/Notes/Notes.csproj" />
      </ItemGroup>
    </Project>
  tests/Notes.Tests/NoteServiceTests.cs: |
    using Xunit;

    namespace Notes.Tests;

    public class NoteServiceTests
    {
        private readonly NoteService _service = new(new NoteStore([
            new Notebook(1, new HashSet<string> { "editor" }),
            new Notebook(2, new HashSet<string> { "editor" }),
            new Notebook(3, new HashSet<string> { "guest" }),
        ]));

        [Fact]
        public void OnlyMembersReadANote()
        {
            var note = _service.Create("editor", 1, "Plan", "Ship it");
            Assert.Throws<UnauthorizedAccessException>(() => _service.Read("guest", note.Id));
        }
    }
head:
  src/Notes/NoteService.cs: |
    namespace Notes;

    /// <summary>Each public method is an API call. The user is signed in; the other arguments come from the request.</summary>
    public sealed class NoteService(NoteStore store)
    {
        public Note Read(string user, int noteId)
        {
            var note = store.GetNote(noteId);
            RequireMember(user, note.NotebookId);
            return note;
        }

        public Note Create(string user, int notebookId, string title, string body)
        {
            RequireMember(user, notebookId);
            return store.Add(notebookId, title, body);
        }

        public Note Copy(string user, int noteId, int notebookId)
        {
            RequireMember(user, notebookId);
            var source = store.GetNote(noteId);
            return store.Add(notebookId, FreeTitle(notebookId, source.Title), source.Body);
        }

        private string FreeTitle(int notebookId, string title)
        {
            var taken = store.NotesIn(notebookId).Select(note => note.Title).ToHashSet();
            var candidate = title;
            for (var number = 2; taken.Contains(candidate); number++)
            {
                candidate = $"{title} ({number})";
            }
            return candidate;
        }

        private void RequireMember(string user, int notebookId)
        {
            if (!store.GetNotebook(notebookId).Members.Contains(user)) throw new UnauthorizedAccessException();
        }
    }
  tests/Notes.Tests/NoteServiceTests.cs: |
    using Xunit;

    namespace Notes.Tests;

    public class NoteServiceTests
    {
        private readonly NoteService _service = new(new NoteStore([
            new Notebook(1, new HashSet<string> { "editor" }),
            new Notebook(2, new HashSet<string> { "editor" }),
            new Notebook(3, new HashSet<string> { "guest" }),
        ]));

        [Fact]
        public void OnlyMembersReadANote()
        {
            var note = _service.Create("editor", 1, "Plan", "Ship it");
            Assert.Throws<UnauthorizedAccessException>(() => _service.Read("guest", note.Id));
        }

        [Fact]
        public void CopiesGetNumberedTitles()
        {
            var note = _service.Create("editor", 1, "Plan", "Ship it");
            Assert.Equal(new Note(2, 2, "Plan", "Ship it"), _service.Copy("editor", note.Id, 2));
            Assert.Equal("Plan (2)", _service.Copy("editor", note.Id, 2).Title);
        }

        [Fact]
        public void CopyNeedsMembership()
        {
            var note = _service.Create("editor", 1, "Plan", "Ship it");
            Assert.Throws<UnauthorizedAccessException>(() => _service.Copy("editor", note.Id, 3));
        }
    }
findings:
  - path: src/Notes/NoteService.cs
    quote: |2
              var source = store.GetNote(noteId);
    category: security
    text: >-
      Copy checks membership of the target notebook only. Any signed-in user can copy another customer's note into
      their own notebook by its sequential id, and so read it.
