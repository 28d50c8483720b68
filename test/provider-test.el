;;; provider-test.el --- Choosing a model, its address and its key  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Addresses are tested by what is chosen, and nothing connects to a default.
;; The structs here have the slots of those of the `llm' package.

;;; Code:

(require 'auth-source)
(require 'llm-test)
(require 'support)

(llm-test--declare-module llm-test--module-key-sources)

;; The compiler would complain of the constructors' long docstrings.
(mapc (lambda (definition) (eval (cons 'cl-defstruct definition) t))
      '((provider-test-defaults
          default-chat-temperature default-chat-max-tokens default-chat-non-standard-params)
        ((llm-openai (:include provider-test-defaults)) key chat-model)
        ((llm-openai-compatible (:include llm-openai)) url)
        ((llm-openrouter (:include llm-openai-compatible)))
        ((llm-azure (:include llm-openai-compatible)))
        ((llm-github (:include llm-azure)))
        ((llm-gpt4all (:include llm-openai-compatible)) host port)
        ((llm-gemini (:include provider-test-defaults)) key chat-model)
        ((llm-ollama (:include provider-test-defaults))
          (scheme "http") (host "localhost") (port 11434) chat-model)
        (llm-vertex key)))

(defun provider-test-make (type &rest slots)
  "Return a struct of TYPE with the plist SLOTS."
  (apply (intern (format "make-%s" type)) slots))

(defun provider-test-resolve (provider &rest environment)
  "Return the module's plist for PROVIDER, with only the entries of ENVIRONMENT."
  (llm-test--load-module)
  (let ((process-environment environment) (auth-sources nil))
    (llm-test--provider provider)))

(defun provider-test-members (plist &rest keys)
  "Return the values of KEYS in PLIST."
  (mapcar (lambda (key) (plist-get plist key)) keys))

(ert-deftest provider-objects-give-their-api-model-address-and-key ()
  (pcase-dolist (`(,object . ,members)
                 `(((llm-openai :key ,(lambda () "k") :chat-model "m") "openai" "m" nil "k")
                   ((llm-openrouter :url "http://a/" :chat-model ("m" "n"))
                    "openai-chat" "m" "http://a/" nil)
                   ((llm-github :url "http://a" :chat-model "m") "github" "m" "http://a" nil)
                   ((llm-gpt4all :host "a" :chat-model "m")
                    "openai-chat" "m" "http://a:4891/v1" nil)
                   ((llm-ollama :chat-model "m") "ollama" "m" "http://localhost:11434" nil)))
    (setq object (apply #'provider-test-make object))
    (should (equal (provider-test-members (provider-test-resolve object) :api :model :url :key)
                   members))))

(ert-deftest provider-objects-settings-become-parameters ()
  (let ((settings '(:key "k" :default-chat-temperature 0.5 :default-chat-max-tokens 9)))
    (pcase-dolist (`(,object ,json)
                   `(((llm-openai :chat-model "m" ,@settings)
                      "{'temperature':0.5,'max_output_tokens':9}")
                     ((llm-openrouter :url "http://a" :chat-model ("m" "n") ,@settings)
                      "{'temperature':0.5,'max_tokens':9,'models':['m','n']}")
                     ((llm-gemini :chat-model "m" ,@settings)
                      "{'generationConfig':{'temperature':0.5,'maxOutputTokens':9}}")
                     ((llm-ollama :chat-model "m" :default-chat-non-standard-params
                                  (("keep_alive" . "1m") ("stop" "a") (low_vram . :false)))
                      "{'keep_alive':'1m','options':{'stop':['a'],'low_vram':false}}")))
      (setq object (apply #'provider-test-make object))
      (should (equal (plist-get (provider-test-resolve object) :parameters)
                     `[["its :parameters" ,(string-replace "'" "\"" json)]])))))

(ert-deftest provider-that-cannot-be-used-says-why ()
  (pcase-dolist (`(,words . ,arguments)
                 `(("type llm-vertex .*llm-claude" ,(provider-test-make 'llm-vertex :key "k"))
                   ("no model" ,(provider-test-make 'llm-openai :key "k" :chat-model "unset"))
                   ("ANTHROPIC_API_KEY" "anthropic/m")
                   ("ANTHROPIC_BASE_URL must be a URL" "anthropic/m" "ANTHROPIC_BASE_URL=a")
                   ("LLM_TEST_PARAMETERS must be a JSON" "ollama/m" "LLM_TEST_PARAMETERS=[1]")
                   ("header 2 of LLM_TEST_HEADERS" "ollama/m" "LLM_TEST_HEADERS=a: b\r\nc")))
    (should (string-match-p words
                            (cadr (should-error (apply #'provider-test-resolve arguments)))))))

(ert-deftest provider-address-is-ours-or-else-its-vendors ()
  (llm-test--load-module)
  (let ((host (lambda (model &rest environment)
                (plist-get (llm-test--module-key-sources
                            (apply #'provider-test-resolve model "LLM_TEST_API_KEY=k"
                                   "ANTHROPIC_BASE_URL=http://a" "OPENAI_BASE_URL=http://b"
                                   "OLLAMA_HOST=c" environment))
                           :host))))
    (should (equal (mapcar host '("anthropic/m" "openai/m" "openai-chat/m" "ollama/m" "gemini/m"))
                   '("a" "b" "b" "c" "generativelanguage.googleapis.com")))
    (should (equal (funcall host "anthropic/m" "LLM_TEST_BASE_URL=http://d") "d"))))

(support-deftest provider-headers-and-parameters-are-sent-and-headers-are-hidden
  (let ((output (support-expect
                 (support-run :script '((400 . "{\"error\": \"No own-token-1 or team-name\"}"))
                              :keywords '(:provider
                                          (:api openai-chat :model "m" :parameters (:seed 2)
                                                :headers (("X-Own" . "Bearer own-token-1"))))
                              :env '("LLM_TEST_HEADERS=X-Team: team-name"
                                     "LLM_TEST_PARAMETERS={\"seed\": 1, \"n\": 1}"))
                 1 "No *********** or *********")))
    (should-not (string-search "own-token" output))
    (should (string-search "x-team: team-name\r\nx-own: Bearer own-token-1"
                           (caar support-requests)))
    (should (string-suffix-p "\"seed\":2,\"n\":1}" (cdar support-requests)))))

(support-deftest provider-key-may-come-from-auth-source
  (support-write "home/.authinfo" "machine 127.0.0.1 login apikey password from-authinfo\n")
  (support-expect (support-run :script (list support-proven)
                               :env '("LLM_TEST_API_KEY=" "OPENAI_API_KEY=not-for-this-host"))
                  0)
  (should (string-search "Bearer from-authinfo" (caar support-requests))))

(provide 'provider-test)
;;; provider-test.el ends here
